/** Lookup joins and their caches. */
@NullMarked
package io.github.mysqlexactlyonce.source.lookup;

import org.jspecify.annotations.NullMarked;
