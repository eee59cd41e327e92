/** Names, literals and expressions as they stand in a statement. */
@NullMarked
package io.github.mysqlexactlyonce.mysql.sql;

import org.jspecify.annotations.NullMarked;
