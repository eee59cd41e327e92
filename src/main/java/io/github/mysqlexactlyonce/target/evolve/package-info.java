/** The DDL that makes a table hold Flink's columns. */
@NullMarked
package io.github.mysqlexactlyonce.target.evolve;

import org.jspecify.annotations.NullMarked;
