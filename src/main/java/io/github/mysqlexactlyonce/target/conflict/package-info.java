/** Changes that a unique or foreign key rejects only because of their order. */
@NullMarked
package io.github.mysqlexactlyonce.target.conflict;

import org.jspecify.annotations.NullMarked;
