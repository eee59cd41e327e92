/** The commit loop. It knows neither JDBC nor Flink's operators, so a simulation can crash it at every step. */
@NullMarked
package io.github.mysqlexactlyonce.protocol;

import org.jspecify.annotations.NullMarked;
