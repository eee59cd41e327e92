/**
 * The commit protocol: how the ledger and the table move together. It knows neither Flink's operators nor JDBC, so a
 * simulation can crash it at every step.
 */
@NullMarked
package io.github.mysqlexactlyonce.apply.protocol;

import org.jspecify.annotations.NullMarked;
