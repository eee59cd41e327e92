package io.github.mysqlexactlyonce.sink;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A retraction and its key's next row are one update; a named delete is not. Only MySQL knows the column `own`. */
class RetractionsITCase {
    private static final String COLUMNS = "id INT, v STRING, ver INT, PRIMARY KEY (id) NOT ENFORCED";

    static Stream<SqlCase> cases() {
        return Stream.of(
                table("a query's delete and insert")
                        .changes(
                                "-D 1|old|5",
                                "+I 1|a|6",
                                "-U 2|old|5",
                                "+U 2|b|6",
                                "-D 2|b|6",
                                "-D 3|old|5",
                                "+I 3|c|6",
                                "-D 3|c|6",
                                "+I 3|d|7")
                        .leaves("1|a|6|mine", "3|d|7|mine"),
                table("at least once")
                        .option(SinkCase.GUARANTEE, "at-least-once")
                        .changes("-D 1|old|5", "+I 1|a|6", "-D 2|old|5", "-D 3|old|5")
                        .leaves("1|a|6|mine"),
                table("a named delete")
                        .columns("id INT, v STRING, op STRING METADATA, PRIMARY KEY (id) NOT ENFORCED")
                        .changes("+I 1|x|d", "+I 1|a|c", "+I 2|x|-U", "+I 2|b|c", "+I 3|x|-U", "+I 3|x|-D", "+I 3|c|c")
                        .leaves("1|a|NULL|NULL", "2|b|5|mine", "3|c|NULL|NULL"),
                table("a new row that is bad leaves the old one")
                        .option("sink.dead-letter-table", "rejected")
                        .changes("-D 1|old|5", "+I 1|far too long|6", "-D 2|old|5", "+I 2|b|6", "-D 3|old|5")
                        .leaves("1|old|5|mine", "2|b|6|mine"),
                table("merge rules span a retraction")
                        .option("sink.ignore-null-when-update", "true")
                        .changes("+I 1|a|6", "-D 1|a|6", "+I 1|NULL|7", "+I 4|new|1", "-D 4|new|1", "+I 4|NULL|2")
                        .leaves("1|a|7|mine", "2|old|5|mine", "3|old|5|mine", "4|new|2|NULL"),
                versions(table("versions")),
                versions(table("versions, unfolded").option("sink.dead-letter-table", "rejected")));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void endsAsTheQueryMeant(SqlCase sqlCase) throws Exception {
        sqlCase.run();
    }

    /** An older row wins after a retraction that takes effect, and only then. */
    private static SqlCase versions(SqlCase sqlCase) {
        return sqlCase.option("sink.version-column", "ver")
                .changes(
                        "-D 1|old|5",
                        "+I 1|a|3",
                        "-D 1|a|3",
                        "+I 1|b|2",
                        "+U 1|stale|1",
                        "-D 2|x|4",
                        "+I 2|stale|3",
                        "-D 3|old|5",
                        "+U 3|c|1",
                        "-D 3|c|1",
                        "-D 4|x|9",
                        "+I 4|d|1")
                .leaves("1|b|2|mine", "2|old|5|mine", "4|d|1|NULL");
    }

    private static SqlCase table(String name) {
        return new SqlCase(
                        name,
                        "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(5), ver INT, own VARCHAR(5))",
                        "INSERT INTO t VALUES (1,'old',5,'mine'), (2,'old',5,'mine'), (3,'old',5,'mine')")
                .columns(COLUMNS)
                .setting("parallelism.default", "1");
    }
}
