/** From Flink's rows to changes: matching fields with columns, rendering values, and checking that they fit. */
@NullMarked
package io.github.mysqlexactlyonce.change.encoding;

import org.jspecify.annotations.NullMarked;
