package io.github.mysqlexactlyonce.mysql;

import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** How 0000-00-00 is read, as the driver's {@code zeroDateTimeBehavior} says. */
@Internal
public enum ZeroDates {
    REFUSED,
    NULL,
    /** As 0001-01-01. */
    ROUNDED;

    /** The driver takes both CONVERT_TO_NULL and convertToNull. */
    static ZeroDates of(@Nullable String behavior) {
        String name = Objects.toString(behavior, "").replace("_", "");
        return name.equalsIgnoreCase("convertToNull") ? NULL : name.equalsIgnoreCase("round") ? ROUNDED : REFUSED;
    }
}
