/** What differs between MySQL 8, MySQL 5.7 and MariaDB. All other SQL is the same for all three. */
@NullMarked
package io.github.mysqlexactlyonce.mysql.dialect;

import org.jspecify.annotations.NullMarked;
