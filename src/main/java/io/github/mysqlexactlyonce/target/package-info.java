/** Transactions on a MySQL table whose definition may change at any time. */
@NullMarked
package io.github.mysqlexactlyonce.target;

import org.jspecify.annotations.NullMarked;
