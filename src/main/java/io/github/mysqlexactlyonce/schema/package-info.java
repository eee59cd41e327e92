/** MySQL's view of a table: names and quoting, columns and their types, keys. */
@NullMarked
package io.github.mysqlexactlyonce.schema;

import org.jspecify.annotations.NullMarked;
