/** The catalog's procedures, one class for each. */
@NullMarked
package io.github.mysqlexactlyonce.catalog.procedures;

import org.jspecify.annotations.NullMarked;
