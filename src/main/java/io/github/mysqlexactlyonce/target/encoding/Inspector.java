package io.github.mysqlexactlyonce.target.encoding;

import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import java.io.IOException;

/** Asks MySQL a question now and then, without keeping a connection in between. */
public interface Inspector {
    <T> T ask(ConnectionPool.Work<T> question) throws IOException;
}
