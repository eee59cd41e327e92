/** The connector as Flink's other tools, and the people who type its options, meet it. */
package io.github.mysqlexactlyonce.ecosystem;
