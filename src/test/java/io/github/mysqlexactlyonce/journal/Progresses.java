package io.github.mysqlexactlyonce.journal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;

/** Makes the {@link Progress} of a sink with one writer, without a batch to measure. */
public final class Progresses {
    private Progresses() {}

    public static Progress of(double workPerSecond, Volume applied) throws IOException {
        var bytes = new ByteArrayOutputStream();
        DataOutput out = new DataOutputStream(bytes);
        out.writeDouble(workPerSecond);
        out.writeLong(0);
        Binary.writeList(List.of(applied), Volume::write, out);
        Binary.writeList(List.of(1.0), (share, to) -> to.writeDouble(share), out);
        return Progress.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
    }
}
