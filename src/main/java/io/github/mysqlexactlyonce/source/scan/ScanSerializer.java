package io.github.mysqlexactlyonce.source.scan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;
import org.apache.flink.util.function.BiConsumerWithException;
import org.apache.flink.util.function.FunctionWithException;

/** The form of a scan's state in checkpoints. */
public final class ScanSerializer<T> implements SimpleVersionedSerializer<T> {
    static final ScanSerializer<ScanSplit> SPLIT =
            new ScanSerializer<>(ScanSerializer::writeSplit, ScanSerializer::readSplit);
    static final ScanSerializer<ScanBacklog> BACKLOG =
            new ScanSerializer<>(ScanSerializer::writeBacklog, ScanSerializer::readBacklog);

    private static final int VERSION = 1;

    private final BiConsumerWithException<T, DataOutputView, IOException> writer;
    private final FunctionWithException<DataInputView, T, IOException> reader;

    private ScanSerializer(
            BiConsumerWithException<T, DataOutputView, IOException> writer,
            FunctionWithException<DataInputView, T, IOException> reader) {
        this.writer = writer;
        this.reader = reader;
    }

    @Override
    public int getVersion() {
        return VERSION;
    }

    @Override
    public byte[] serialize(T state) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(256);
        writer.accept(state, out);
        return out.getCopyOfBuffer();
    }

    @Override
    public T deserialize(int version, byte[] bytes) throws IOException {
        if (version != VERSION) {
            throw new IOException("The scan's state has format " + version + ", which this release of the connector"
                    + " cannot read. Restore it with the release that wrote it, or a later one.");
        }
        return reader.apply(new DataInputDeserializer(bytes));
    }

    private static void writeSplit(ScanSplit split, DataOutputView out) throws IOException {
        out.writeInt(split.number());
        StringValue.writeString(split.range(), out);
        StringValue.writeString(split.key(), out);
        StringValue.writeString(split.after(), out);
        out.writeBoolean(split.isUnresumable());
    }

    private static ScanSplit readSplit(DataInputView in) throws IOException {
        return new ScanSplit(
                in.readInt(),
                StringValue.readString(in),
                StringValue.readString(in),
                StringValue.readString(in),
                in.readBoolean());
    }

    private static void writeBacklog(ScanBacklog backlog, DataOutputView out) throws IOException {
        out.writeInt(backlog.ready().size());
        for (ScanSplit split : backlog.ready()) {
            writeSplit(split, out);
        }
        out.writeBoolean(backlog.uncut().isPresent());
        if (backlog.uncut().isPresent()) {
            writeSplit(backlog.uncut().get(), out);
        }
    }

    private static ScanBacklog readBacklog(DataInputView in) throws IOException {
        List<ScanSplit> ready = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            ready.add(readSplit(in));
        }
        return new ScanBacklog(ready, in.readBoolean() ? readSplit(in) : null);
    }
}
