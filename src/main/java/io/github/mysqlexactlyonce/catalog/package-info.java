/** MySQL's databases, tables and views as a Flink catalog. */
@NullMarked
package io.github.mysqlexactlyonce.catalog;

import org.jspecify.annotations.NullMarked;
