/** The sink in real jobs, while MySQL, the network, the table and Flink fail or change around it. */
package io.github.mysqlexactlyonce.faults;
