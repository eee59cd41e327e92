package io.github.mysqlexactlyonce.journal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** What the stored formats share: a version, a checksum and length-prefixed parts. */
public final class Binary {
    /** Writes a value. */
    public interface Encoder<T> {
        void write(T value, DataOutput out) throws IOException;
    }

    /** Reads a value. */
    public interface Decoder<T> {
        T read(DataInput in) throws IOException;
    }

    /** Of state, committables, manifests and segments. */
    static final int VERSION = 1;

    private Binary() {}

    public static <T> SimpleVersionedSerializer<T> serializer(String what, Encoder<T> encoder, Decoder<T> decoder) {
        return new SimpleVersionedSerializer<>() {
            @Override
            public int getVersion() {
                return VERSION;
            }

            @Override
            public byte[] serialize(T value) throws IOException {
                return seal(value, encoder);
            }

            @Override
            public T deserialize(int version, byte[] bytes) throws IOException {
                return unseal(what, bytes, decoder);
            }
        };
    }

    /** Checksum, version, content. */
    public static <T> byte[] seal(T value, Encoder<T> encoder) throws IOException {
        ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(buffer);
        out.writeInt(0);
        out.writeInt(VERSION);
        encoder.write(value, out);
        byte[] bytes = buffer.toByteArray();
        ByteBuffer.wrap(bytes).putInt(checksum(bytes, 4, bytes.length));
        return bytes;
    }

    public static <T> T unseal(String what, byte[] bytes, Decoder<T> decoder) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        if (bytes.length < 8 || in.readInt() != checksum(bytes, 4, bytes.length)) {
            throw JournalException.damaged(what, null);
        }
        requireKnownVersion(what, in.readInt());
        return decoder.read(in);
    }

    static void requireKnownVersion(String what, int version) throws IOException {
        if (version != VERSION) {
            throw new JournalException(
                    String.format(
                            "%s has format version %d, but this connector knows only %d. Use the release that wrote it, or a later one.",
                            what, version, VERSION),
                    null);
        }
    }

    static int checksum(byte[] bytes, int from, int to) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, to - from);
        return (int) crc.getValue();
    }

    public static void writeBytes(byte[] bytes, DataOutput out) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    public static byte[] readBytes(DataInput in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }

    static <T> void writeList(List<T> values, Encoder<T> encoder, DataOutput out) throws IOException {
        out.writeInt(values.size());
        for (T value : values) {
            encoder.write(value, out);
        }
    }

    static <T> List<T> readList(Decoder<T> decoder, DataInput in) throws IOException {
        List<T> values = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            values.add(decoder.read(in));
        }
        return values;
    }
}
