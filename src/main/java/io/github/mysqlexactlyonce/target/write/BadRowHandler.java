package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.target.encoding.BadRow;
import java.io.IOException;

/** Takes a change that cannot be applied, or fails. */
public interface BadRowHandler {
    /** Whether it takes such changes at all. */
    boolean goesOn();

    void reject(Change change, BadRow why) throws IOException;

    void reject(Change change, MySqlException refusal) throws IOException;
}
