/** Putting changes into the table: the statements, and what to do when MySQL rejects one. */
@NullMarked
package io.github.mysqlexactlyonce.apply.rows;

import org.jspecify.annotations.NullMarked;
