package io.github.mysqlexactlyonce.sink.config;

import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.util.EnvironmentInformation;

/** Refuses the one release of Flink on which the sink would fail obscurely. */
@Internal
public final class FlinkRelease {
    private FlinkRelease() {}

    public static void requireSupported() {
        String version = EnvironmentInformation.getVersion();
        // Vendors add a suffix, as in 1.20.0-acme-1.
        if (version.split("-", 2)[0].equals("1.20.0")) {
            throw Refusals.nonRecoverable(
                    "Flink " + version
                            + " lacks calls that this sink needs. Nothing was written. Upgrade to Flink 1.20.3, 2.1.1 or a later release.");
        }
    }
}
