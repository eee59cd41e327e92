package io.github.mysqlexactlyonce.sink.writer;

import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.target.ColumnHistory;
import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** Finds the table that each of a writer's records belongs to, and gives that table its rows. */
@Internal
public interface Router<T> {
    /** Makes one for each writer. */
    interface Factory<T> extends Serializable {
        /** {@code restored} is empty unless the writer keeps the history of its only table itself. */
        Router<T> create(SinkSpec spec, Intakes intakes, ColumnHistory restored) throws IOException;
    }

    void route(T record) throws IOException;

    /** The intake for a table's rows, if they have one shape. Only such rows are written at least once. */
    default Optional<RowIntake> intakeFor(TableName table) throws IOException {
        return Optional.empty();
    }

    /** Passes on whatever it holds back. */
    default void flush() throws IOException {}

    /** Says, while no row waits, that rows were last applied to this definition. Tables with another may have changed. */
    void follow(long appliedFingerprint);
}
