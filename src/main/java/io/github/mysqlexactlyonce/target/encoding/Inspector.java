package io.github.mysqlexactlyonce.target.encoding;

import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import java.io.IOException;
import org.apache.flink.annotation.Internal;

/** Asks MySQL a question now and then, without keeping a connection in between. */
@Internal
public interface Inspector {
    <T> T ask(ConnectionPool.Work<T> question) throws IOException;
}
