/** Races the connector against flink-connector-jdbc, "the peer". {@code Workloads} lists what is measured. */
package io.github.mysqlexactlyonce.benchmark;
