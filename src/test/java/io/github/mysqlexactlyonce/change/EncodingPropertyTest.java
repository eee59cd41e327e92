package io.github.mysqlexactlyonce.change;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class EncodingPropertyTest {
    @Property(seed = "1")
    void fieldsComeBackAsTheyWentIn(
            @ForAll("awkwardText") String first,
            @ForAll long number,
            @ForAll byte[] bytes,
            @ForAll("awkwardText") String last) {
        ByteBuilder row = new ByteBuilder()
                .appendQuoted(first.getBytes(UTF_8))
                .append(',')
                .appendNumber(number)
                .append(',');
        row.appendHex(bytes).append(',').append(',').appendQuoted(last.getBytes(UTF_8));

        Literal[] fields = Change.of(Change.Kind.UPSERT, new ByteBuilder(), false, row, 0, new ByteBuilder())
                .fields(5);

        assertThat(fields[0].asString()).isEqualTo(first);
        assertThat(fields[0].toString())
                .isEqualTo("'" + first.replace("\\", "\\\\").replace("'", "\\'").replace("\0", "\\0") + "'");
        assertThat(fields[0].hasFourByteCharacter())
                .isEqualTo(first.codePoints().anyMatch(Character::isSupplementaryCodePoint));
        assertThat(fields[1].toString()).isEqualTo(Long.toString(number));
        assertThat(fields[1].asLong()).isEqualTo(number);
        assertThat(fields[2].asBytes()).isEqualTo(bytes);
        assertThat(fields[3].isAbsent()).isTrue();
        assertThat(fields[4].asString()).isEqualTo(last);
    }

    @Property(seed = "2", tries = 300)
    void aBufferSortsBySortKeyAndThenByArrival(@ForAll("sortKeys") List<byte[]> sortKeys) throws IOException {
        ChangeBuffer buffer = new ChangeBuffer(() -> 1 << 20);
        for (int i = 0; i < sortKeys.size(); i++) {
            buffer.add(Change.of(
                    Change.Kind.INSERT,
                    new ByteBuilder().append(sortKeys.get(i)),
                    false,
                    new ByteBuilder().appendNumber(i),
                    0,
                    new ByteBuilder()));
        }

        List<Long> order = new ArrayList<>();
        ChangeStream sorted = buffer.sorted(0).open();
        for (Change change = sorted.next(); change != null; change = sorted.next()) {
            order.add(change.field(0).asLong());
        }

        assertThat(order)
                .isEqualTo(LongStream.range(0, sortKeys.size())
                        .boxed()
                        .sorted(Comparator.comparing(i -> sortKeys.get(i.intValue()), Arrays::compareUnsigned))
                        .collect(toList()));
    }

    @Property(seed = "3", tries = 300)
    void aBufferFoldsAsIfEachSortKeyWereFoldedAlone(@ForAll("changes") List<Change> changes) throws IOException {
        RowLayout layout = new RowLayout(
                List.of("id", "v"),
                List.of(RowLayout.FieldType.OTHER, RowLayout.FieldType.TEXT),
                List.of(0),
                new MergeRules(Set.of(), true, MergeRules.NO_VERSION));
        ChangeCompactor compactor =
                new ChangeCompactor(layout, ChangeCompactor.NO_AUTO_INCREMENT, Literal::isNull, false);
        ChangeBuffer buffer = new ChangeBuffer(() -> 1 << 20);
        changes.forEach(change -> buffer.addFolded(change, compactor));

        List<String> buffered = new ArrayList<>();
        ChangeStream sorted = buffer.sorted(0).open();
        for (Change change = sorted.next(); change != null; change = sorted.next()) {
            buffered.add(change.toString());
        }

        Map<Byte, List<Change>> bySortKey =
                changes.stream().collect(groupingBy(change -> change.sortKey()[0], TreeMap::new, toList()));
        assertThat(buffered)
                .hasSize(buffer.count())
                .isEqualTo(bySortKey.values().stream()
                        .flatMap(sortKey -> compactor.fold(sortKey).stream())
                        .map(Change::toString)
                        .collect(toList()));
    }

    @Property(seed = "4", tries = 50)
    void aBufferIsFullBeforeAChangeLikeItsOthersWouldOverflowIt(@ForAll @IntRange(max = 200_000) int length) {
        int capacity = 1 << 20;
        ChangeBuffer buffer = new ChangeBuffer(() -> capacity);
        Change change = Change.of(
                Change.Kind.INSERT,
                new ByteBuilder(),
                false,
                new ByteBuilder().append(new byte[length]),
                0,
                new ByteBuilder());
        while (buffer.footprint() < capacity) {
            buffer.add(change);
        }

        assertThat(buffer.bytes()).isLessThanOrEqualTo(capacity);
    }

    /** Two keys share each sort key, and values outgrow their predecessors. */
    @Provide
    Arbitrary<List<Change>> changes() {
        return Combinators.combine(
                        Arbitraries.of(Change.Kind.UPSERT, Change.Kind.DELETE),
                        Arbitraries.integers().between(0, 200),
                        Arbitraries.of("NULL", "'a'", "'" + "b".repeat(12) + "'", "'" + "c".repeat(40) + "'"))
                .as((kind, key, value) -> Change.of(
                        kind,
                        new ByteBuilder().appendByte(key / 2),
                        false,
                        new ByteBuilder().append(key + "," + (kind == Change.Kind.DELETE ? "" : value)),
                        0,
                        new ByteBuilder()))
                .list()
                .ofMaxSize(600);
    }

    @Provide
    Arbitrary<String> awkwardText() {
        return Arbitraries.of(
                        "'",
                        "\\",
                        "\0",
                        ",",
                        "0",
                        "(",
                        "&",
                        "]",
                        "\u0001",
                        "plain text",
                        "\u00e9",
                        "\uffee",
                        "\ud83d\ude80")
                .list()
                .ofMaxSize(12)
                .map(pieces -> String.join("", pieces));
    }

    @Provide
    Arbitrary<List<byte[]>> sortKeys() {
        return Arbitraries.of((byte) 0, (byte) 0, (byte) 0, (byte) -1)
                .array(byte[].class)
                .ofMaxSize(11)
                .list()
                .ofMaxSize(200);
    }
}
