/** The sink of Flink CDC pipelines. No other package refers to Flink CDC, which may be absent. */
@NullMarked
package io.github.mysqlexactlyonce.pipeline;

import org.jspecify.annotations.NullMarked;
