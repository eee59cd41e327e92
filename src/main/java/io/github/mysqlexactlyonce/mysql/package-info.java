/** Connections, literals, error codes, and what differs between servers. */
@NullMarked
package io.github.mysqlexactlyonce.mysql;

import org.jspecify.annotations.NullMarked;
