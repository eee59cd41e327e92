package io.github.mysqlexactlyonce.version1;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.DataInput;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/** State and manifests, which were binary. A batch had one layout, and did not name its table. */
@Internal
public final class Version1Journal {
    private interface Reader {
        Object read(DataInput in) throws IOException;
    }

    private Version1Journal() {}

    /** The sequencer's state, or a committable, which could also hold its batch's manifest. */
    public static Map<String, Object> state(DataInput in) throws IOException {
        String sinkId = in.readUTF();
        Map<String, Object> manifest = in.readBoolean() ? manifest(in) : null;
        return Map.of(
                "sinkId",
                sinkId,
                "table",
                "",
                "batch",
                manifest == null ? batch(in.readUTF()) : requireNonNull(manifest.get("id")),
                "clock",
                0,
                "journalRoots",
                List.of(),
                "manifests",
                manifest == null ? List.of() : List.of(manifest));
    }

    public static Map<String, Object> manifest(DataInput in) throws IOException {
        Object id = batch(in.readUTF());
        Object parent = batch(in.readUTF());
        Object layout = layout(in);
        int lanes = in.readInt();
        List<Object> flags = list(in, DataInput::readUTF);
        List<Object> segments = list(in, Version1Journal::segment);
        Object part = Map.of(
                "table", Map.of("database", "", "table", ""),
                "layout", layout,
                // The scheme was not recorded, so no other batch may be merged with this one.
                "sortKeyScheme", id.toString(),
                "lanes", lanes,
                "segments", segments);
        return Map.of(
                "id",
                id,
                "parent",
                parent,
                "checkpoint",
                0,
                "clock",
                0,
                "flags",
                flags,
                "parts",
                segments.isEmpty() ? List.of() : List.of(part));
    }

    /** A writer's state was its column history. */
    public static Map<String, Object> writerState(DataInput in) throws IOException {
        return Map.of(
                "columns", Version1Ledger.columns(new String(bytes(in), UTF_8)), "writers", 0, "waiting", List.of());
    }

    /** What the committer held was the state that it had to bring MySQL up to. */
    public static Map<String, Object> committable(DataInput in) throws IOException {
        return Map.of("parts", List.of(), "wasPaced", false, "version1", state(in));
    }

    static Map<String, Object> batch(String line) {
        String[] words = line.split(" ", 3);
        return Map.of("sequence", Long.valueOf(words[0]), "branch", words[1], "folder", uri(words[2]));
    }

    /** Without a scheme, a path would now be taken as relative to the journal's root. */
    private static String uri(String path) {
        return path.isEmpty() || path.contains(":") ? path : "file:" + new File(path).getAbsolutePath();
    }

    private static Object layout(DataInput in) throws IOException {
        List<String> names = new ArrayList<>();
        List<String> types = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            names.add(in.readUTF());
            types.add(in.readUTF());
        }
        List<Object> key = list(in, DataInput::readInt);
        Object rules = Map.of(
                "insertOnly", BitSet.valueOf(bytes(in)).stream().toArray(),
                "ignoresNull", in.readBoolean(),
                "version", in.readInt());
        return Map.of("names", names, "types", types, "key", key, "rules", rules);
    }

    private static Object segment(DataInput in) throws IOException {
        int writer = in.readInt();
        // How much the writer had sealed, which only put the manifest's segments in order.
        volume(in);
        return Map.of(
                "writer", writer,
                "sorted", in.readBoolean(),
                "checkedAgainst", in.readLong(),
                "index", index(in),
                "file", uri(in.readUTF()),
                "inline", bytes(in));
    }

    private static Object index(DataInput in) throws IOException {
        Reader mark = from -> Map.of("offset", from.readLong(), "firstSortKey", bytes(from), "work", from.readLong());
        Map<String, Long> volume = volume(in);
        // The largest change was not recorded, so the average stands in for it.
        long average = volume.getOrDefault("bytes", 0L) / volume.getOrDefault("changes", 1L);
        return Map.of(
                "volume",
                volume,
                "kinds",
                in.readInt(),
                "largestChange",
                average,
                "length",
                in.readLong(),
                "marks",
                list(in, mark));
    }

    private static Map<String, Long> volume(DataInput in) throws IOException {
        return Map.of("changes", in.readLong(), "bytes", in.readLong());
    }

    private static byte[] bytes(DataInput in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }

    private static List<Object> list(DataInput in, Reader element) throws IOException {
        List<Object> values = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            values.add(element.read(in));
        }
        return values;
    }
}
