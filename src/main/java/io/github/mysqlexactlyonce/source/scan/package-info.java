/** Parallel, resumable scans. */
@NullMarked
package io.github.mysqlexactlyonce.source.scan;

import org.jspecify.annotations.NullMarked;
