package io.github.mysqlexactlyonce.benchmark;

import static io.github.mysqlexactlyonce.benchmark.Entrant.ours;
import static io.github.mysqlexactlyonce.benchmark.Entrant.oursWithLoadData;
import static io.github.mysqlexactlyonce.benchmark.Entrant.peer;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The races against the peer. docs/benchmarks.md describes each. */
final class Workloads {
    static final List<Workload> ALL = List.of(
            append("append")
                    .goal(1.6)
                    .and(oursWithLoadData("append, LOAD DATA", 2.3))
                    .peerBatches(1000, 5000)
                    .beside(append("plain JDBC").runs(Program.PLAIN_JDBC).goal(0), 0.9),
            load("load")
                    .goal(1.6)
                    .and(oursWithLoadData("load, LOAD DATA", 2.3))
                    .and(ours("load, at-least-once", 1, Map.of("sink.delivery-guarantee", "at-least-once")))
                    .peerBatches(1000, 5000)
                    .beside(load("plain JDBC").runs(Program.PLAIN_JDBC).goal(0), 0.9),
            append("append-alone").atParallelism1().goal(2.5).peerBatches(1000, 5000),
            load("load-alone").atParallelism1().goal(2.5).peerBatches(1000, 5000),
            cdc("cdc").goal(6),
            new Workload("hot", 8_000_000)
                    .writes(Inputs.HOT_KEYS, Shape.ORDERS)
                    .goal(4)
                    .peerBatches(200_000, 1_000_000),
            new Workload("indexes", 100_000)
                    .writes(
                            Inputs.UPSERTS,
                            Shape.ORDERS.with(
                                    "ADD KEY (user_id, updated_at), ADD KEY (status, amount), ADD KEY (note)"))
                    .stored(2)
                    .bufferPool("16M")
                    .atParallelism1()
                    .goal(2)
                    .peerBatches(1000, 5000),
            upserts("second-unique-key", Inputs.UPSERTS, Shape.ORDERS.with("ADD UNIQUE (note)"))
                    .goal(2),
            upserts("auto-increment", Inputs.UPSERTS, Shape.BUSINESS_KEY).goal(1),
            new Workload("string-keys", 800_000)
                    .writes(Inputs.NEW_UUIDS, Shape.STRING_KEY)
                    .atParallelism1()
                    .goal(2)
                    .peerBatches(1000, 5000),
            new Workload("100-columns", 120_000)
                    .writes(Inputs.WIDE_ROWS, Shape.WIDE)
                    .atParallelism1()
                    .goal(2)
                    .peerBatches(200, 1000),
            new Workload("100-kb-values", 2000)
                    .writes(Inputs.DOCUMENTS, Shape.DOCUMENTS)
                    .lapsPerRound(3)
                    .goal(1)
                    .peerBatches(10, 100),
            upserts("update-columns", Inputs.UPSERTS, Shape.ORDERS.comparing("id, status, amount"))
                    .goal(2, Map.of("sink.update-columns", "status,amount")),
            upserts(
                            "ignore-null",
                            Inputs.UPSERTS_WITH_NULLS,
                            Shape.ORDERS.comparing("id, user_id, status, amount, updated_at"))
                    .goal(2, Map.of("sink.ignore-null-when-update", "true")),
            upserts("ignore-delete", Inputs.CDC, Shape.ORDERS)
                    .givingPeer(Inputs.CDC_WITHOUT_DELETES)
                    .goal(2, Map.of("sink.ignore-delete", "true")),
            upserts("version-column", Inputs.SOME_STALE, Shape.ORDERS)
                    .givingPeer(Inputs.NONE_STALE)
                    .goal(2, Map.of("sink.version-column", "updated_at")),
            upserts("update-only", Inputs.UPSERTS, Shape.ORDERS)
                    .givingPeer(Inputs.UPDATES_OF_STORED_ROWS)
                    .goal(2, Map.of("sink.update-only", "true")),
            upserts("clear-on-delete", Inputs.CDC_OF_STORED_ROWS, Shape.ORDERS)
                    .givingPeer(Inputs.DELETES_AS_NULLS)
                    .goal(2, Map.of("sink.clear-on-delete", "true")),
            upserts("op-column", Inputs.CDC_WITH_OP, Shape.ORDERS)
                    .declaringForOurs("op STRING METADATA")
                    .givingPeer(Inputs.CDC)
                    .goal(2),
            new Workload("2-ms-away", 1_500_000)
                    .writes(Inputs.NEW_KEYS, Shape.ORDERS)
                    .roundTrip(Duration.ofMillis(2))
                    .goal(3)
                    .peerBatches(1000, 5000),
            new Workload("batch", 1_500_000)
                    .writes(Inputs.NEW_KEYS_AS_INSERTS, Shape.ORDERS)
                    .inBatchMode()
                    .atParallelism1()
                    .goal(2)
                    .peerBatches(1000, 5000),
            new Workload("datastream", 1_500_000)
                    .runs(Program.DATASTREAM)
                    .writes(Inputs.APPENDS, Shape.KEYLESS)
                    .goal(1)
                    .peerBatches(1000, 5000),
            new Workload("100-tables", 1_000_000)
                    .runs(Program.MANY_TABLES)
                    .writes(Inputs.NEW_KEYS_AS_INSERTS, Shape.ORDERS.spread())
                    .goal(3)
                    .peerBatches(1000, 5000)
                    .beside(
                            new Workload("one table", 1_000_000)
                                    .writes(Inputs.NEW_KEYS_AS_INSERTS, Shape.ORDERS)
                                    .goal(0),
                            0.8),
            family("foreign-key", true).beside(family("the same rows without the key", false), 0.7),
            load("load-pinned").pinned().goal(0).peerBatches(1000, 5000),
            cdc("cdc-pinned").pinned().goal(0),
            new Workload("ten-rows", 10)
                    .writes(Inputs.NEW_KEYS, Shape.ORDERS)
                    .lapsPerRound(7)
                    .goal(1)
                    .peerBatches(100),
            reads("scan", 3_000_000, Program.SCAN).goal(1).and(peer("defaults", Map.of())),
            reads("scan-partitioned", 3_000_000, Program.SCAN)
                    .goal(1)
                    .and(partitionedPeer("2 partitions", 0))
                    .and(partitionedPeer("2 partitions, streamed", Integer.MIN_VALUE)),
            reads("lookup", 800_000, Program.LOOKUP).goal(5).and(peer("no cache", Map.of())));

    private Workloads() {}

    private static Workload upserts(String name, Changes changes, Shape shape) {
        return new Workload(name, 400_000)
                .writes(changes, shape)
                .stored(2)
                .atParallelism1()
                .peerBatches(1000, 5000);
    }

    private static Workload append(String name) {
        return new Workload(name, 2_000_000).writes(Inputs.APPENDS, Shape.KEYLESS);
    }

    private static Workload load(String name) {
        return new Workload(name, 2_000_000).writes(Inputs.NEW_KEYS, Shape.ORDERS);
    }

    private static Workload cdc(String name) {
        return new Workload(name, 500_000)
                .writes(Inputs.CDC, Shape.ORDERS)
                .stored(2)
                .peerBatches(1000, 20_000);
    }

    private static Workload family(String name, boolean hasForeignKey) {
        return new Workload(name, 500_000)
                .runs(Program.PARENT_AND_CHILD)
                .writes(Inputs.NEW_KEYS_AS_INSERTS, Shape.ORDERS.withChild(hasForeignKey))
                .goal(0);
    }

    private static Workload reads(String name, long rows, Program program) {
        return new Workload(name, rows).runs(program).stored(1).inBatchMode();
    }

    /** One partition for each subtask: with more, the peer can fail with "ResultSet closed". */
    private static Entrant partitionedPeer(String label, int fetchSize) {
        return peer(
                label,
                Map.of(
                        "scan.partition.column",
                        "id",
                        "scan.partition.num",
                        "2",
                        "scan.fetch-size",
                        String.valueOf(fetchSize)));
    }
}
