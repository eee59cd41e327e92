/** The sink as Flink's operators see it. {@link io.github.mysqlexactlyonce.sink.MySqlSink} is the DataStream API. */
@NullMarked
package io.github.mysqlexactlyonce.sink;

import org.jspecify.annotations.NullMarked;
