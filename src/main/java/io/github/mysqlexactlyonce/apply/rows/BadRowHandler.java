package io.github.mysqlexactlyonce.apply.rows;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.encoding.BadRow;
import io.github.mysqlexactlyonce.connection.MySqlException;
import java.io.IOException;

/** Takes a change that cannot be applied, or fails. */
public interface BadRowHandler {
    /** Whether it takes such changes at all. */
    boolean goesOn();

    void reject(Change change, BadRow why) throws IOException;

    void reject(Change change, MySqlException refusal) throws IOException;
}
