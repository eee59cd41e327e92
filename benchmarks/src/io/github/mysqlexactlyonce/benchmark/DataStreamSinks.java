package io.github.mysqlexactlyonce.benchmark;

import com.mysql.cj.jdbc.MysqlXADataSource;
import io.github.mysqlexactlyonce.sink.MySqlSink;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;
import org.apache.flink.connector.jdbc.JdbcExactlyOnceOptions;
import org.apache.flink.connector.jdbc.JdbcExecutionOptions;
import org.apache.flink.connector.jdbc.core.datastream.sink.JdbcSink;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/** Both connectors' exactly-once sinks for the DataStream API, appending orders. */
final class DataStreamSinks {
    private DataStreamSinks() {}

    static void attach(Lap lap) {
        if (lap.entrant.isPeer) {
            lap.server.execute("GRANT XA_RECOVER_ADMIN ON *.* TO " + lap.db.username());
            lap.changes(0).sinkTo(peerWithXa(lap.options));
        } else {
            lap.changes(0).sinkTo(ours(lap.options, lap.job.tables().from("t").getResolvedSchema()));
        }
    }

    private static MySqlSink<Row> ours(Map<String, String> options, ResolvedSchema schema) {
        return MySqlSink.<Row>builder()
                .setUrl(options.get("url"))
                .setTable("t")
                .setUsername(options.get("username"))
                .setPassword(options.get("password"))
                .setColumns(DataType.getFields(schema.toSinkRowDataType()).toArray(DataTypes.Field[]::new))
                .setMapper(row -> row)
                .build();
    }

    private static JdbcSink<Row> peerWithXa(Map<String, String> options) {
        return JdbcSink.<Row>builder()
                .withQueryStatement(
                        "INSERT INTO t (id, user_id, status, amount, note, updated_at) VALUES (?, ?, ?, ?, ?, ?)",
                        DataStreamSinks::bind)
                .withExecutionOptions(JdbcExecutionOptions.builder()
                        .withBatchSize(Integer.parseInt(options.get(Entrant.PEER_BATCH_SIZE)))
                        .withMaxRetries(0)
                        .build())
                .buildExactlyOnce(
                        // MySQL allows one XA transaction on a connection.
                        JdbcExactlyOnceOptions.builder()
                                .withTransactionPerConnection(true)
                                .build(),
                        () -> {
                            var source = new MysqlXADataSource();
                            source.setUrl(options.get("url"));
                            source.setUser(options.get("username"));
                            source.setPassword(options.get("password"));
                            return source;
                        });
    }

    private static void bind(PreparedStatement statement, Row row) throws SQLException {
        for (int i = 0; i < row.getArity(); i++) {
            statement.setObject(i + 1, row.getField(i));
        }
    }
}
