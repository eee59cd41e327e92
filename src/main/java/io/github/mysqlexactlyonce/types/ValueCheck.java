package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.change.Literal;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Finds what MySQL would refuse, or worse, change without an error. */
@Internal
public interface ValueCheck {
    @Nullable
    Misfit problem(Literal value);
}
