/** MySQL as the protocol's destination: transactions, the sink's own tables, and following the target's definition. */
@NullMarked
package io.github.mysqlexactlyonce.apply;

import org.jspecify.annotations.NullMarked;
