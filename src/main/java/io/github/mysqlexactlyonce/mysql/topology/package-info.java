/** What changes when the server is behind a proxy, or one of a group. */
@NullMarked
package io.github.mysqlexactlyonce.mysql.topology;

import org.jspecify.annotations.NullMarked;
