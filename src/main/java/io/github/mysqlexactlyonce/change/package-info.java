/** Changes as bytes: holding, folding, sorting and merging them. */
@NullMarked
package io.github.mysqlexactlyonce.change;

import org.jspecify.annotations.NullMarked;
