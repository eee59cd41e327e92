package io.github.mysqlexactlyonce.mysql.schema;

import io.github.mysqlexactlyonce.journal.Part;
import java.util.List;

/** A primary or unique key. */
public final class UniqueKey extends Index {
    UniqueKey(List<Part> parts) {
        super(parts);
    }

    public boolean isPrimary() {
        return name().equals("PRIMARY");
    }
}
