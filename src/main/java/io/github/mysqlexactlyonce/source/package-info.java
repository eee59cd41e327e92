/** Reading a table: the parallel scan, lookups, and the filters that MySQL evaluates for both. */
@NullMarked
package io.github.mysqlexactlyonce.source;

import org.jspecify.annotations.NullMarked;
