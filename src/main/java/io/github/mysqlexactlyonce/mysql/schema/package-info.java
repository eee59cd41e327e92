/** Tables, columns and keys as MySQL describes them. */
@NullMarked
package io.github.mysqlexactlyonce.mysql.schema;

import org.jspecify.annotations.NullMarked;
