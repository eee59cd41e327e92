/** The bundle in other processes: real clusters, pipelines and other versions. Run with {@code mvn -Pcluster verify}. */
package io.github.mysqlexactlyonce.cluster;
