package io.github.mysqlexactlyonce.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeBuffer;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.KeyChangesReader;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Seals changes and reads them back through lanes. Each change holds its number in the order of arrival. */
class StageTest {
    /** A writer among this many has no room for inline segments. */
    private static final int CROWD = 1 << 20;

    private final Random random = new Random(1);
    private final List<Integer> keys = new ArrayList<>();
    private Sealer inFiles;
    private Sealer inline;

    @TempDir
    private Path root;

    private Journal journal;

    @BeforeEach
    void makeSealers() {
        journal = new Journal(List.of(root.toUri().toString()));
        inFiles = new Sealer(new JournalFolder(journal, "t", "a", 0), 0, CROWD);
        inline = new Sealer(null, 0, 1);
    }

    /** Above 24 segments the merge goes through temporary files, and above 24 times 24 through two rounds of them. */
    @ParameterizedTest
    @CsvSource({"1,20000,4", "5,4000,3", "24,100,2", "25,100,1", "60,1500,4", "600,10,1"})
    void lanesHoldEveryChangeOnceByKeyAndThenByArrival(int segments, int changesInEach, int lanes) throws IOException {
        for (int i = 0; i < segments; i++) {
            seal(inline, true, changesInEach, () -> random.nextInt(3000));
        }
        Stage stage = stage(inline.handOver(), lanes);

        List<KeyChanges> chains = chains(stage);
        assertThat(stage.lanes()).isEqualTo(lanes);
        assertThat(numbers(chains))
                .isEqualTo(allNumbers().stream()
                        .sorted(Comparator.comparing(keys::get))
                        .collect(toList()));
        assertThat(chains).as("a key is in one lane only").hasSize((int)
                keys.stream().distinct().count());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void lanesGetAboutEqualShares(boolean sorted) throws IOException {
        for (int changes : new int[] {30_000, 10, 10_000}) {
            seal(inFiles, sorted, changes, () -> random.nextInt(1 << 16));
        }
        Stage stage = stage(inFiles.handOver(), 4);

        for (int lane = 0; lane < 4; lane++) {
            assertThat(numbers(chains(stage, lane))).hasSizeBetween(9000, 11_000);
        }
    }

    @Test
    void rowsWithoutAKeyStayInOrderOfArrival() throws IOException {
        for (int i = 0; i < 30; i++) {
            seal(inline, false, 700, () -> random.nextInt(5));
        }

        assertThat(numbers(chains(stage(inline.handOver(), 7)))).isEqualTo(allNumbers());
    }

    @Test
    void oneKeyIsNeverSplitHoweverManyChangesItHas() throws IOException {
        seal(inline, true, 10_000, () -> 7);
        seal(inline, true, 10_000, () -> 7);
        Stage stage = stage(inline.handOver(), 4);

        assertThat(numbers(chains(stage, stage.lanes() - 1))).isEqualTo(allNumbers());
        assertThat(numbers(chains(stage))).hasSameSizeAs(keys);
    }

    @ParameterizedTest
    @CsvSource({"7,7", "8,0"})
    void mergingThroughFilesKeepsOnlyAFingerprintThatAllSegmentsShare(long ofLast, long expected) throws IOException {
        for (int i = 0; i < 30; i++) {
            ChangeBuffer buffer = new ChangeBuffer(() -> 100);
            buffer.add(change(i));
            inline.seal(buffer, true, i < 29 ? 7 : ofLast);
        }

        assertThat(chains(stage(inline.handOver(), 1)))
                .hasSize(30)
                .allMatch(chain -> chain.changes().get(0).checkedAgainst() == expected);
    }

    @Test
    void anyDamagedByteAndAnyCutIsNoticed() throws IOException {
        seal(inFiles, true, 20, () -> random.nextInt(100));
        List<Segment> segments = inFiles.handOver();
        Path file = fileOf(segments);
        byte[] whole = Files.readAllBytes(file);

        for (int at = 0; at < whole.length; at++) {
            byte[] flipped = whole.clone();
            flipped[at] ^= (byte) (1 << random.nextInt(8));
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, at))) {
                Files.write(file, damaged);
                assertUnreadable(segments, file.getFileName() + " is damaged");
            }
        }
        Files.delete(file);
        assertUnreadable(segments, file.getFileName() + " is missing");
    }

    @Test
    void damageIsNamedAlsoWhenSegmentsAreMergedThroughFiles() throws IOException {
        for (int i = 0; i < 30; i++) {
            seal(inFiles, true, 3, () -> random.nextInt(100));
        }
        List<Segment> segments = inFiles.handOver();
        Path last = fileOf(segments.subList(29, 30));
        Files.write(last, new byte[(int) Files.size(last)]);

        assertUnreadable(segments, last.getFileName() + " is damaged");
    }

    @Test
    void aBlockOfAnUnknownVersionIsRefused() throws IOException {
        seal(inFiles, true, 1, () -> 1);
        List<Segment> segments = inFiles.handOver();
        byte[] block = Files.readAllBytes(fileOf(segments));
        ByteBuffer.wrap(block).putInt(8, 3).putInt(4, StoredFormat.checksum(block, 8, block.length));
        Files.write(fileOf(segments), block);

        assertUnreadable(segments, "has format version 3, but this connector knows none above 2");
    }

    @Test
    void aLaneOverLargeRowsMergesFewSegmentsAtATime() throws IOException {
        for (int i = 0; i < 8; i++) {
            ChangeBuffer buffer = new ChangeBuffer(() -> 0);
            ByteBuilder row = new ByteBuilder()
                    .append(i + ",")
                    .appendQuoted("x".repeat(8 << 20).getBytes(UTF_8));
            buffer.add(Change.of(
                    Change.Kind.UPSERT,
                    new ByteBuilder().appendByte(i),
                    true,
                    row,
                    Change.UNCHECKED,
                    new ByteBuilder()));
            inFiles.seal(buffer, true, Change.UNCHECKED);
        }
        Stage stage = stage(inFiles.handOver(), 1);

        assertThat(stage.heapBytes(0))
                .as("less than the eight rows, stored and read")
                .isLessThan(80 << 20);
        assertThat(numbers(chains(stage))).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
    }

    @Test
    void partsWithOtherSortKeysAreAppliedInTurnAndNeverMerged() throws IOException {
        List<Part> parts = new ArrayList<>();
        for (String scheme : List.of("old", "old", "new", "old")) {
            seal(inline, true, 1, () -> 7);
            parts.add(new Part(Batches.TABLE, Batches.LAYOUT, scheme, 1, inline.handOver()));
        }

        List<List<Integer>> byStage = new ArrayList<>();
        for (Stage stage :
                new Step(journal, BatchId.ROOT, List.of(Batches.of(Set.of(), parts.toArray(Part[]::new)))).stages()) {
            byStage.add(numbers(chains(stage)));
        }

        assertThat(byStage).containsExactly(List.of(0, 1), List.of(2), List.of(3));
    }

    @ParameterizedTest
    @CsvSource({"true,DELETE", "false,RETRACT"})
    void aRetractionThatEndsAnAlignedCheckpointStaysADeleteInAMergedStep(boolean aligned, Change.Kind expected)
            throws IOException {
        List<Manifest> batches = new ArrayList<>();
        for (Change.Kind kind : List.of(Change.Kind.RETRACT, Change.Kind.UPSERT)) {
            ChangeBuffer buffer = new ChangeBuffer(() -> 100);
            buffer.add(change(7).as(kind));
            inline.seal(buffer, true, Change.UNCHECKED);
            batches.add(Batches.of(inline.handOver(), 1));
        }

        try (KeyChangesReader reader =
                new Step(journal, BatchId.ROOT, batches).stages().get(0).open(0, aligned)) {
            assertThat(reader.hasNext()).isTrue();
            assertThat(reader.next().changes()).extracting(Change::kind).containsExactly(expected, Change.Kind.UPSERT);
        }
    }

    private void seal(Sealer sealer, boolean sorted, int changes, IntSupplier key) throws IOException {
        ChangeBuffer buffer = new ChangeBuffer(() -> 1 << 20);
        for (int i = 0; i < changes; i++) {
            buffer.add(change(key.getAsInt()));
        }
        sealer.seal(buffer, sorted, Change.UNCHECKED);
    }

    private Change change(int key) {
        ByteBuilder row = new ByteBuilder().appendNumber(keys.size());
        keys.add(key);
        ByteBuilder group = new ByteBuilder().appendByte(key >> 8).appendByte(key);
        return Change.of(Change.Kind.UPSERT, group, true, row, Change.UNCHECKED, new ByteBuilder());
    }

    private List<Integer> allNumbers() {
        return IntStream.range(0, keys.size()).boxed().collect(toList());
    }

    private Path fileOf(List<Segment> segments) {
        return root.resolve(segments.get(0).file().orElseThrow());
    }

    private Stage stage(List<Segment> segments, int lanes) {
        return new Step(journal, BatchId.ROOT, List.of(Batches.of(segments, lanes)))
                .stages()
                .get(0);
    }

    private void assertUnreadable(List<Segment> segments, String message) {
        assertThatThrownBy(() -> chains(stage(segments, 1)))
                .isInstanceOf(JournalException.class)
                .hasMessageContaining(message);
    }

    private static List<KeyChanges> chains(Stage stage) throws IOException {
        List<KeyChanges> chains = new ArrayList<>();
        for (int lane = 0; lane < stage.lanes(); lane++) {
            chains.addAll(chains(stage, lane));
        }
        return chains;
    }

    private static List<KeyChanges> chains(Stage stage, int lane) throws IOException {
        List<KeyChanges> chains = new ArrayList<>();
        try (KeyChangesReader reader = stage.open(lane, true)) {
            while (reader.hasNext()) {
                chains.add(reader.next());
            }
        }
        return chains;
    }

    private static List<Integer> numbers(List<KeyChanges> chains) {
        return chains.stream()
                .flatMap(chain -> chain.changes().stream())
                .map(change -> (int) change.field(0).asLong())
                .collect(toList());
    }
}
