/** What scans and lookups share: which columns of which rows a query wants. */
@NullMarked
package io.github.mysqlexactlyonce.source;

import org.jspecify.annotations.NullMarked;
