package io.github.mysqlexactlyonce.source;

import io.github.mysqlexactlyonce.testing.MySqlServer;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;

/** A session zone with daylight saving, which is not the JVM's. A new server knows no zones by name. */
public final class BerlinZone {
    private static final Set<MySqlServer> LOADED = new HashSet<>();

    private BerlinZone() {}

    public static synchronized String in(String url) {
        if (LOADED.add(MySqlServer.shared())) {
            ZoneRules rules = ZoneId.of("Europe/Berlin").getRules();
            var transitions = new StringJoiner(", ");
            for (ZoneOffsetTransition next = rules.nextTransition(Instant.EPOCH);
                    next.toEpochSecond() < Integer.MAX_VALUE;
                    next = rules.nextTransition(next.getInstant())) {
                transitions.add("(9001, " + next.toEpochSecond() + ", " + (next.isGap() ? 1 : 0) + ")");
            }
            MySqlServer.shared()
                    .execute(
                            "INSERT INTO mysql.time_zone VALUES (9001, 'N')",
                            "INSERT INTO mysql.time_zone_name VALUES ('Test/Berlin', 9001)",
                            "INSERT INTO mysql.time_zone_transition_type VALUES (9001, 0, 3600, 0, 'CET'),"
                                    + " (9001, 1, 7200, 1, 'CEST')",
                            "INSERT INTO mysql.time_zone_transition VALUES " + transitions);
        }
        return url + "&sessionVariables=time_zone='Test/Berlin'";
    }
}
