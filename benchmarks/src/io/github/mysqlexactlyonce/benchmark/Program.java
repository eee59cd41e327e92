package io.github.mysqlexactlyonce.benchmark;

import java.time.Duration;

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

    boolean writes() {
        return this == INSERT || this == DATASTREAM;
    }
}
