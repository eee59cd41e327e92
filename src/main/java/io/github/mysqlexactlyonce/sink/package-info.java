/** The DataStream API, and the sink's topology. */
@NullMarked
package io.github.mysqlexactlyonce.sink;

import org.jspecify.annotations.NullMarked;
