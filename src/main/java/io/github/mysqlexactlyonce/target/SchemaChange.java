package io.github.mysqlexactlyonce.target;

import org.apache.flink.annotation.Internal;

/** What the sink does about differences between Flink's columns and the table's. */
@Internal
public enum SchemaChange {
    /** Follows what others change in the table. */
    ADAPT,
    /** Also creates the table, adds columns and widens types. */
    EVOLVE,
    /** Stops at any change to the table's columns. */
    FAIL
}
