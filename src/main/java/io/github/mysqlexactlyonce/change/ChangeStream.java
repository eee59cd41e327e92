package io.github.mysqlexactlyonce.change;

import java.io.Closeable;
import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Changes, read once from first to last. Each stays valid after the next is read. */
@Internal
public interface ChangeStream extends Closeable {
    /** Opens a stream when it is needed. */
    interface Opener {
        ChangeStream open() throws IOException;
    }

    /** Null at the end. */
    @Nullable
    Change next() throws IOException;

    @Override
    default void close() throws IOException {}
}
