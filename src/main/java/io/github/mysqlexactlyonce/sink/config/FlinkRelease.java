package io.github.mysqlexactlyonce.sink.config;

import io.github.mysqlexactlyonce.ledger.RefusalException;
import java.util.List;
import org.apache.flink.runtime.util.EnvironmentInformation;

/** The few releases of Flink on which the sink would fail obscurely, or lose rows. */
public final class FlinkRelease {
    private static final String REMEDY = "Upgrade to Flink 1.20.3, 2.1.1 or a later release.";

    private FlinkRelease() {}

    static void requireSupported() {
        if (isOneOf("1.20.0")) {
            throw refusal("lacks calls that an exactly-once sink needs. Nothing was written. " + REMEDY);
        }
    }

    /** Without checkpoints these releases commit only the id after the last completed one, which a savepoint uses up. */
    public static void requireCommitAtEndAfterSavepoint() {
        if (isOneOf("1.20.2", "2.1.0")) {
            throw refusal("would drop the last rows of a job that takes a savepoint but no checkpoints (FLINK-38370)."
                    + " Nothing is lost: run the job again from that savepoint. " + REMEDY);
        }
    }

    private static boolean isOneOf(String... releases) {
        // Vendors add a suffix, as in 1.20.0-acme-1.
        return List.of(releases).contains(EnvironmentInformation.getVersion().split("-", 2)[0]);
    }

    private static RuntimeException refusal(String problem) {
        return Refusals.nonRecoverable(
                new RefusalException("Flink " + EnvironmentInformation.getVersion() + " " + problem));
    }
}
