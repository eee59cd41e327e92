package io.github.mysqlexactlyonce.sink.committer;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.KeySample;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HotKeysTest {
    private static final long MILLI = 1_000_000;

    @ParameterizedTest
    @CsvSource({
        "50000, 0, 300",
        "50000, 25000, 300",
        "50000, 40000, 0",
        "50000, 50000, 0",
        "400000, 200000, 300",
        "400000, 320000, 0",
        "9000, 0, 0"
    })
    void restsOnlyAfterManyKeysOfWhichAThirdHaveComeAgain(int keys, int shift, long restMillis) {
        var hot = new HotKeys(Duration.ofSeconds(1));

        assertThat(hot.restAfter(upserts("t", 0, keys), 100 * MILLI)).isZero();
        assertThat(hot.restAfter(upserts("t", shift, keys), 100 * MILLI)).isEqualTo(restMillis * MILLI);
    }

    @ParameterizedTest
    @CsvSource({"200, 800", "2000, 5000", "9223372036854775807, 5000"})
    void neverRestsOverFourIntervalsOrFiveSeconds(long intervalMillis, long restMillis) {
        var hot = new HotKeys(Duration.ofMillis(intervalMillis));
        hot.restAfter(upserts("t", 0, 20_000), MILLI);

        assertThat(hot.restAfter(upserts("t", 0, 20_000), 60_000 * MILLI)).isEqualTo(restMillis * MILLI);
    }

    @Test
    void equalIdsOfOtherTablesAndRowsWithoutAKeyAreNotHot() {
        var hot = new HotKeys(Duration.ofSeconds(1));
        hot.restAfter(upserts("t1", 0, 20_000), MILLI);

        assertThat(hot.restAfter(upserts("t2", 0, 20_000), MILLI)).isZero();
        assertThat(hot.restAfter(sample("t2", Change.Kind.INSERT, 0, 20_000), MILLI))
                .isZero();
    }

    private static KeySample upserts(String table, long first, int count) {
        return sample(table, Change.Kind.UPSERT, first, count);
    }

    private static KeySample sample(String table, Change.Kind kind, long first, int count) {
        var sample = new KeySample();
        sample.add(
                new TableName("db", table),
                LongStream.range(first, first + count)
                        .mapToObj(id -> Change.of(
                                        kind,
                                        new ByteBuilder().appendBits(id),
                                        true,
                                        new ByteBuilder(),
                                        0,
                                        new ByteBuilder())
                                .copy())
                        .map(change -> new KeyChanges(0, List.of(change), false))
                        .collect(toList()));
        return sample;
    }
}
