/** Flink's rows matched with a table's columns, checked and turned into changes. */
@NullMarked
package io.github.mysqlexactlyonce.target.encoding;

import org.jspecify.annotations.NullMarked;
