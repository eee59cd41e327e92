/** Creating, extending and widening the target table, for {@code sink.schema-change} = {@code evolve}. */
@NullMarked
package io.github.mysqlexactlyonce.apply.evolve;

import org.jspecify.annotations.NullMarked;
