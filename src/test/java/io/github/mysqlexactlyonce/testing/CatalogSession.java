package io.github.mysqlexactlyonce.testing;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;

/** A SQL session in which a test's database is the default one of the catalog {@code mysql}. */
public final class CatalogSession implements AutoCloseable {
    private final FlinkJob job = FlinkJob.batch();

    public CatalogSession(TestDatabase db) {
        open("mysql", db, db.url());
    }

    public static String ddl(String catalog, TestDatabase db, String url) {
        return String.format(
                "CREATE CATALOG %s WITH ('type' = 'mysql-exactly-once', 'base-url' = '%s', 'username' = '%s', 'password' = '%s')",
                catalog, url, db.username(), db.password());
    }

    public void open(String catalog, TestDatabase db, String url) {
        job.tables().executeSql(ddl(catalog, db, url));
    }

    public FlinkJob job() {
        return job;
    }

    /** The result of a procedure in {@code mysql.sys}. */
    public List<Row> rows(String call) {
        return CollectionUtil.iteratorToList(
                job.tables().executeSql("CALL mysql.sys." + call).collect());
    }

    /** These columns of each row, joined by '|'. */
    public List<String> call(String call, int... columns) {
        return rows(call).stream()
                .map(row -> IntStream.of(columns)
                        .mapToObj(column -> String.valueOf(row.getField(column)))
                        .collect(joining("|")))
                .collect(toList());
    }

    @Override
    public void close() {
        job.close();
        job.tables().executeSql("USE CATALOG default_catalog");
        for (String catalog : job.tables().listCatalogs()) {
            if (!catalog.equals("default_catalog")) {
                job.tables().executeSql("DROP CATALOG " + catalog);
            }
        }
    }
}
