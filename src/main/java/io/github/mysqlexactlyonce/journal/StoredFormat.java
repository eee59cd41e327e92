package io.github.mysqlexactlyonce.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * One kind of stored value, with a version of its own and a decoder for each earlier one.
 *
 * <pre>checksum of the rest (4 bytes), version (4), JSON</pre>
 */
@Internal
public final class StoredFormat<T> implements SimpleVersionedSerializer<T> {
    /** Reads an earlier version into maps and lists that have the shape of today's JSON. */
    public interface EarlierVersion {
        Object read(DataInput in) throws IOException;
    }

    private static final int HEADER = 8;

    private final String description;
    private final Class<T> type;
    private final List<EarlierVersion> earlierVersions;
    private boolean firstHasNoHeader;

    /** {@code earlierVersions} starts with version 1, so adding a decoder raises the version. */
    public StoredFormat(String description, Class<T> type, EarlierVersion... earlierVersions) {
        this.description = description;
        this.type = type;
        this.earlierVersions = List.of(earlierVersions);
    }

    /** For state whose version 1 had neither checksum nor version among its bytes. */
    public static <T> StoredFormat<T> afterHeaderless(
            String description, Class<T> type, EarlierVersion... earlierVersions) {
        StoredFormat<T> format = new StoredFormat<>(description, type, earlierVersions);
        format.firstHasNoHeader = true;
        return format;
    }

    @Override
    public int getVersion() {
        return earlierVersions.size() + 1;
    }

    @Override
    public byte[] serialize(T value) throws IOException {
        byte[] json = Json.write(value).getBytes(UTF_8);
        ByteBuffer stored = ByteBuffer.allocate(HEADER + json.length)
                .putInt(0)
                .putInt(getVersion())
                .put(json);
        return stored.putInt(0, checksum(stored.array(), 4, stored.limit())).array();
    }

    @Override
    public T deserialize(int version, byte[] bytes) throws IOException {
        return version == 1 && firstHasNoHeader
                ? Json.convert(earlierVersions.get(0).read(new DataInputStream(new ByteArrayInputStream(bytes))), type)
                : read(description, bytes);
    }

    /** {@code what} starts the message if the bytes cannot be read. */
    T read(String what, byte[] bytes) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        if (bytes.length < HEADER || in.readInt() != checksum(bytes, 4, bytes.length)) {
            throw JournalException.damaged(what, null);
        }
        int version = in.readInt();
        requireKnown(what, version, getVersion());
        return version == getVersion()
                ? Json.read(new String(in.readAllBytes(), UTF_8), type)
                : Json.convert(earlierVersions.get(version - 1).read(in), type);
    }

    public static void requireKnown(String what, int version, int newest) throws JournalException {
        if (version < 1 || version > newest) {
            throw new JournalException(
                    String.format(
                            "%s has format version %d, but this connector knows none above %d. Use the release that wrote it, or a later one.",
                            what, version, newest),
                    null);
        }
    }

    static int checksum(byte[] bytes, int from, int to) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, to - from);
        return (int) crc.getValue();
    }
}
