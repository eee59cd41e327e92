/** Finds sessions among those of a server: our own, and those in their way. */
@NullMarked
package io.github.mysqlexactlyonce.mysql.processlist;

import org.jspecify.annotations.NullMarked;
