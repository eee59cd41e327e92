package io.github.mysqlexactlyonce.target;

import org.apache.flink.annotation.Internal;

/** Who sees to it that the foreign keys of a table hold. */
@Internal
public enum ForeignKeys {
    /** MySQL does: a row waits for its parent, and a delete for the row's children to go. */
    CHECK,
    /** The source did, so rows may come in any order. ON DELETE and ON UPDATE actions still happen. */
    TRUST
}
