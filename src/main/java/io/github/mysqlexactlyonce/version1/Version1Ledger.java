package io.github.mysqlexactlyonce.version1;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.net.URLDecoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/** The ledger's rows, which were lines of text. */
@Internal
public final class Version1Ledger {
    private final Map<String, String> values = new HashMap<>();

    private Version1Ledger(String lines) {
        lines.lines().map(line -> line.split("=", 2)).forEach(pair -> values.put(pair[0], pair[1]));
    }

    public static Object slot(String slot, String content) {
        switch (slot.split("/", 2)[0]) {
            case "head":
                return new Version1Ledger(content).head();
            case "lane":
                return new Version1Ledger(content).lane();
            case "columns":
                return columns(content);
            default:
                // The deferred changes' bits were in base64, as JSON has them.
                return content;
        }
    }

    static Map<String, Object> columns(String lines) {
        Map<String, String> present = new LinkedHashMap<>();
        Map<String, String> gone = new LinkedHashMap<>();
        lines.lines()
                .map(line -> line.split(" ", 3))
                .forEach(words -> (words[0].equals("has") ? present : gone)
                        .put(URLDecoder.decode(words[1], UTF_8), URLDecoder.decode(words[2], UTF_8)));
        return Map.of("lastLook", present, "gone", gone);
    }

    private Object head() {
        List<Object> branchEnds = words("branches").stream()
                .map(end -> Version1Journal.batch(end.replace('-', ' ') + " "))
                .collect(toList());
        Map<String, String> times = words("times").stream()
                .map(pair -> pair.split(":", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        String[] owner = text("owner").split("/", -1);
        Map<String, Object> head = new HashMap<>(Map.of(
                "owner",
                Map.of(
                        "run",
                        owner[0],
                        "restoredCheckpoint",
                        owner[1],
                        "attempt",
                        owner[2],
                        "startedAt",
                        owner[3],
                        "jobName",
                        "",
                        "jobId",
                        ""),
                "applied",
                Version1Journal.batch(text("applied")),
                "begun",
                Version1Journal.batch(text("begun")),
                "firstBegun",
                Version1Journal.batch(text("begun")),
                "stage",
                text("stage"),
                "supersededRuns",
                words("superseded"),
                "endedRun",
                text("ended"),
                "appends",
                text("appends"),
                "ancestry",
                Map.of("branchEnds", branchEnds, "forgottenUpTo", text("forgotten")),
                "expiry",
                Map.of("appliedBy", times, "retentionMillis", text("retention"))));
        head.put("inProgress", !text("begun").equals(text("applied")));
        return head;
    }

    private Object lane() {
        return Map.of(
                "stage", text("stage"),
                "owner", text("owner"),
                "keys", text("chains"),
                "done", text("done"),
                "defersNext", text("puts-off-next"));
    }

    private String text(String name) {
        return requireNonNull(values.get(name), name);
    }

    private List<String> words(String name) {
        return Arrays.stream(text(name).split(" ", -1))
                .filter(word -> !word.isEmpty())
                .collect(toList());
    }
}
