/** Real MySQL servers, embedded Flink jobs and a faulty network, for the tests, the demo and the benchmarks. */
package io.github.mysqlexactlyonce.testing;
