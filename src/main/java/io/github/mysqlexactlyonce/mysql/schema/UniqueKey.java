package io.github.mysqlexactlyonce.mysql.schema;

import java.util.List;
import org.apache.flink.annotation.Internal;

/** A primary or unique key. */
@Internal
public final class UniqueKey extends Index {
    UniqueKey(List<Part> parts) {
        super(parts);
    }

    public boolean isPrimary() {
        return name().equals("PRIMARY");
    }
}
