package io.github.mysqlexactlyonce.source.scan;

import static org.apache.flink.types.StringValue.readString;

import io.github.mysqlexactlyonce.journal.StoredFormat;
import java.io.DataInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The form of a scan's state in checkpoints. Version 1 was binary. */
final class ScanFormats {
    static final StoredFormat<ScanSplit> SPLIT =
            StoredFormat.afterHeaderless("The scan's state", ScanSplit.class, ScanFormats::version1Split);
    static final StoredFormat<ScanBacklog> BACKLOG =
            StoredFormat.afterHeaderless("The scan's state", ScanBacklog.class, ScanFormats::version1Backlog);

    private ScanFormats() {}

    private static ScanSplit version1Split(DataInput in) throws IOException {
        return new ScanSplit(in.readInt(), readString(in), readString(in), readString(in), in.readBoolean());
    }

    private static ScanBacklog version1Backlog(DataInput in) throws IOException {
        List<ScanSplit> ready = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            ready.add(version1Split(in));
        }
        return new ScanBacklog(ready, in.readBoolean() ? version1Split(in) : null);
    }
}
