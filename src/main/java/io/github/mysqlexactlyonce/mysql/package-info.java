/** Connections and sessions. */
@NullMarked
package io.github.mysqlexactlyonce.mysql;

import org.jspecify.annotations.NullMarked;
