package io.github.mysqlexactlyonce.benchmark;

import java.time.Duration;
import java.util.StringJoiner;
import java.util.concurrent.Callable;

/** The Flink job of a workload. */
enum Program {
    INSERT {
        @Override
        String run(Lap lap) throws Exception {
            lap.declareTable();
            lap.startInsert(lap.changes(0));
            lap.job.awaitEnd(TIME_LIMIT);
            return "";
        }
    },

    /** The rows spread over the shape's tables: by the metadata column for ours, and by a statement set for the peer. */
    MANY_TABLES {
        @Override
        String run(Lap lap) throws Exception {
            lap.declareTable();
            lap.declareChanges(lap.changes(0));
            String columns = lap.workload.shape.flinkColumns;
            if (lap.entrant.isPeer) {
                var inserts = new StringJoiner("; ", "EXECUTE STATEMENT SET BEGIN ", "; END");
                for (int table = 0; table < Shape.MANY; table++) {
                    lap.options.put("table-name", "t" + table);
                    lap.job.declare("t" + table, columns, lap.options);
                    inserts.add(String.format(
                            "INSERT INTO t%1$d SELECT * FROM changes WHERE MOD(id, %2$d) = %1$d", table, Shape.MANY));
                }
                lap.job.start(inserts.toString());
            } else {
                lap.job.declare("many", columns + ", target STRING METADATA FROM 'table'", lap.options);
                lap.job.start("INSERT INTO many SELECT *, CONCAT('t', CAST(MOD(id, " + Shape.MANY
                        + ") AS STRING)) FROM changes");
            }
            lap.job.awaitEnd(TIME_LIMIT);
            return "";
        }
    },
    /** Each change is a row of {@code t} and a row of its child. */
    PARENT_AND_CHILD {
        @Override
        String run(Lap lap) throws Exception {
            lap.declareTable();
            lap.declareChanges(lap.changes(0));
            lap.options.put("table-name", "child");
            lap.job.declare("child", "id BIGINT PRIMARY KEY NOT ENFORCED, parent BIGINT, note STRING", lap.options);
            lap.job.start(
                    "EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT * FROM changes; INSERT INTO child SELECT id, id, note FROM changes; END");
            lap.job.awaitEnd(TIME_LIMIT);
            return "";
        }
    },
    PLAIN_JDBC {
        @Override
        Callable<String> prepare(Lap lap) {
            var plain = new PlainJdbc(lap);
            return () -> {
                plain.run();
                return "";
            };
        }

        @Override
        String run(Lap lap) throws Exception {
            return prepare(lap).call();
        }
    },
    DATASTREAM {
        @Override
        String run(Lap lap) throws Exception {
            lap.declareTable();
            DataStreamSinks.attach(lap);
            lap.job.start();
            lap.job.awaitEnd(TIME_LIMIT);
            return "";
        }
    },

    SCAN {
        @Override
        String run(Lap lap) throws Exception {
            if (lap.options.containsKey("scan.partition.column")) {
                lap.options.put("scan.partition.lower-bound", "0");
                lap.options.put("scan.partition.upper-bound", String.valueOf(lap.rows - 1));
            }
            lap.declareTable();
            return lap.job.select(SUMMARY + " FROM t").get(0);
        }
    },

    LOOKUP {
        @Override
        String run(Lap lap) throws Exception {
            lap.declareTable();
            lap.job.declareNumbers("numbers", lap.rows, 0);
            String probes = "SELECT MOD(n * 7919, " + lap.rows + ") AS wanted, PROCTIME() AS now FROM numbers";
            return lap.job
                    .select(SUMMARY + " FROM (" + probes + ") p JOIN t FOR SYSTEM_TIME AS OF p.now ON t.id = p.wanted")
                    .get(0);
        }
    };

    private static final Duration TIME_LIMIT = Duration.ofHours(1);

    /** Cheap, but it needs every column of every row. */
    private static final String SUMMARY = "SELECT COUNT(*), SUM(id), SUM(CAST(user_id AS BIGINT)), MAX(status),"
            + " SUM(amount), MAX(note), MAX(updated_at)";

    /** Runs the job to its end. A job that reads returns a summary of what it read. */
    abstract String run(Lap lap) throws Exception;

    /** Does what is not to be timed, and returns the rest. */
    Callable<String> prepare(Lap lap) {
        return () -> run(lap);
    }

    boolean writes() {
        return this != SCAN && this != LOOKUP;
    }
}
