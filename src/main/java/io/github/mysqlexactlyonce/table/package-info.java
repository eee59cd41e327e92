/** Flink SQL's entry points: the factory, its options, and what the planner asks of a source or sink. */
@NullMarked
package io.github.mysqlexactlyonce.table;

import org.jspecify.annotations.NullMarked;
