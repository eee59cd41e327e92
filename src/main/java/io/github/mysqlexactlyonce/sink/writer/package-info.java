/** The operators that take Flink's rows. */
@NullMarked
package io.github.mysqlexactlyonce.sink.writer;

import org.jspecify.annotations.NullMarked;
