/** Reaching MySQL: addresses, sessions, the pool, error classes and retries. */
@NullMarked
package io.github.mysqlexactlyonce.connection;

import org.jspecify.annotations.NullMarked;
