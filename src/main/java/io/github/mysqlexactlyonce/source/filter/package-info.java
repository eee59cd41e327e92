/** Flink's conditions as MySQL's. */
@NullMarked
package io.github.mysqlexactlyonce.source.filter;

import org.jspecify.annotations.NullMarked;
