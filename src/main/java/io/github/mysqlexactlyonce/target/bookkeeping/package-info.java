/** The tables that the sink keeps for itself. */
@NullMarked
package io.github.mysqlexactlyonce.target.bookkeeping;

import org.jspecify.annotations.NullMarked;
