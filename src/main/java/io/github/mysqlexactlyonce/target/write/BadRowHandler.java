package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.target.encoding.BadRow;
import java.io.IOException;
import org.apache.flink.annotation.Internal;

/** Takes a change that cannot be applied, or fails. */
@Internal
public interface BadRowHandler {
    /** Whether it takes such changes at all. */
    boolean goesOn();

    void reject(Change change, BadRow why) throws IOException;

    void reject(Change change, MySqlException refusal) throws IOException;
}
