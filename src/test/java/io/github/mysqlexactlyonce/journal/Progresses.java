package io.github.mysqlexactlyonce.journal;

import java.util.List;
import java.util.Map;

/** Makes the {@link Progress} of a sink with one writer, without a batch to measure. */
public final class Progresses {
    private Progresses() {}

    public static Progress of(double workPerSecond, Volume applied) {
        return Json.convert(
                Map.of(
                        "workPerSecond",
                        workPerSecond,
                        "fingerprint",
                        0,
                        "applied",
                        List.of(applied),
                        "shares",
                        List.of(1.0)),
                Progress.class);
    }
}
