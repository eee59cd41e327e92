/** MySQL's columns as the fields of Flink's rows. */
@NullMarked
package io.github.mysqlexactlyonce.source.decode;

import org.jspecify.annotations.NullMarked;
