/** Finds the differences between two tables, by checksums that their servers make. */
@NullMarked
package io.github.mysqlexactlyonce.catalog.compare;

import org.jspecify.annotations.NullMarked;
