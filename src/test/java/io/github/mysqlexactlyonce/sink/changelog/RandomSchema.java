package io.github.mysqlexactlyonce.sink.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.source.BerlinZone;
import io.github.mysqlexactlyonce.testing.MySqlServer;
import io.github.mysqlexactlyonce.testing.ServerKind;
import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;

/**
 * A random database around a table {@code t} of a given kind, and a random session. Flink writes the {@link #COLUMNS};
 * it does not know {@code own}, which shows whether a row was updated or made anew.
 */
public final class RandomSchema {
    /** The column {@code family} names the family of the key's value. */
    static final List<String> COLUMNS = List.of("k", "a", "b", "ver", "moment", "family");

    private static final List<String> ACTIONS = List.of("CASCADE", "CASCADE", "SET NULL", "RESTRICT");
    private static final List<String> ZONES =
            List.of("SYSTEM", "+00:00", "+08:00", "-03:30", "Test/Berlin", "Test/Berlin");
    private static final List<String> MODES = List.of(
            "NO_AUTO_VALUE_ON_ZERO",
            "TIME_TRUNCATE_FRACTIONAL",
            "PAD_CHAR_TO_FULL_LENGTH",
            "ANSI",
            "NO_BACKSLASH_ESCAPES",
            "TRADITIONAL",
            "NO_UNSIGNED_SUBTRACTION");

    final TableKind kind;
    final KeyType keyType;
    private final String zone;
    private final Set<String> modes = new TreeSet<>();
    private final String generated;
    private final List<String> others = new ArrayList<>();

    /** For each table but {@code t}, what to compare of a row. */
    private final Map<String, String> contents = new TreeMap<>();

    public RandomSchema(TableKind kind, Random random) {
        this.kind = kind;
        this.keyType = oneOf(
                Stream.of(KeyType.values())
                        .filter(type -> type != KeyType.AUTO_INCREMENT || kind.mayAssignKeys())
                        .filter(type -> !kind.isTree() || type.plainColumn().equals("INT"))
                        .collect(toList()),
                random);
        this.zone = oneOf(ZONES, random);
        MODES.stream().filter(mode -> random.nextInt(5) == 0).forEach(modes::add);
        if (keyType == KeyType.AUTO_INCREMENT) {
            modes.add("NO_AUTO_VALUE_ON_ZERO");
        }
        // MySQL 5.7 always rounds, and MariaDB cuts unless it is told to round.
        if (MySqlServer.chosenKind() != ServerKind.MYSQL_8
                && !modes.remove("TIME_TRUNCATE_FRACTIONAL")
                && MySqlServer.chosenKind() == ServerKind.MARIADB) {
            modes.add("TIME_ROUND_FRACTIONAL");
        }
        this.generated =
                oneOf(List.of("DATETIME", "DATETIME AS (moment) STORED", "DATE AS (DATE(moment)) VIRTUAL"), random);
        // MySQL 8.4.2 crashes, whatever the client, when a key's new spelling cascades from a table with a virtual
        // index.
        boolean crashesServer = keyType.column.contains("CHAR")
                && (generated.contains("VIRTUAL") || kind == TableKind.UNIQUE_EXPRESSION);
        if (kind.key().equals(List.of("k")) && random.nextBoolean() && !crashesServer) {
            others.add(String.format(
                    "CREATE TABLE by_key (label INT, k %s, FOREIGN KEY (k) REFERENCES t (k) ON UPDATE CASCADE ON DELETE %s) CHARSET utf8mb4",
                    keyType.plainColumn(), oneOf(ACTIONS, random)));
            contents.put("by_key", "label, " + keyType.spelling());
        }

        if (kind.hasUniqueA() && random.nextInt(3) > 0) {
            others.add(String.format(
                    "CREATE TABLE by_value (label INT, a INT, FOREIGN KEY (a) REFERENCES t (a) ON UPDATE %s ON DELETE %s)",
                    oneOf(ACTIONS, random), oneOf(ACTIONS, random)));
            contents.put("by_value", "label, QUOTE(a)");
        }
        // In MySQL 5.7.20 a cascade from a table with a virtual index and a trigger wrecks the session, whatever the
        // client.
        boolean wrecksSession = MySqlServer.chosenKind() == ServerKind.MYSQL_5_7
                && (generated.contains("VIRTUAL") || kind == TableKind.UNIQUE_EXPRESSION)
                && (!others.isEmpty() || kind.isTree());
        if (random.nextInt(3) == 0 && !wrecksSession) {
            addTriggers(oneOf(List.of(1644, 1001, 1062, 1205, 1290, 50001), random));
        }
    }

    private void addTriggers(int errorNumber) {
        for (String event : List.of("INSERT", "UPDATE")) {
            others.add(String.format(
                    "CREATE TRIGGER before_%1$s BEFORE %1$s ON t FOR EACH ROW BEGIN SET NEW.seen = HOUR(NEW.moment);"
                            + " IF NEW.b = 't' THEN SIGNAL SQLSTATE '45000' SET MYSQL_ERRNO = %2$d; END IF; END",
                    event, errorNumber));
        }
        // A cascade fires no trigger.
        if (kind.reusesKeys()) {
            others.add("CREATE TABLE totals (n BIGINT, a BIGINT)");
            others.add("INSERT INTO totals VALUES (0, 0)");
            Map.of(
                            "INSERT",
                            "n = n + 1, a = a + IFNULL(NEW.a, 0)",
                            "UPDATE",
                            "a = a + IFNULL(NEW.a, 0) - IFNULL(OLD.a, 0)",
                            "DELETE",
                            "n = n - 1, a = a - IFNULL(OLD.a, 0)")
                    .forEach((event, sums) -> others.add(String.format(
                            "CREATE TRIGGER after_%1$s AFTER %1$s ON t FOR EACH ROW UPDATE totals SET %2$s",
                            event, sums)));
            contents.put("totals", "n, a");
        }
    }

    /** Replaces what an earlier schema left in the database. */
    public void create(TestDatabase database, boolean isReference) {
        List<String> statements = new ArrayList<>(List.of(
                "SET explicit_defaults_for_timestamp = ON",
                "DROP TABLE IF EXISTS by_key, by_value, totals, t, probe, rejected",
                "CREATE TABLE IF NOT EXISTS parent (id INT PRIMARY KEY)",
                "INSERT IGNORE INTO parent VALUES (0), (1), (2), (4), (5), (7)",
                String.format(
                        "CREATE TABLE t (k %s NOT NULL, ver BIGINT, moment TIMESTAMP NULL, family INT, seen INT, day %s, KEY (day), own INT NOT NULL DEFAULT 0, %s) CHARSET utf8mb4",
                        keyType.column, generated, kind.columns(isReference))));
        statements.addAll(others);
        if (isReference) {
            statements.add("CREATE TABLE probe (k " + keyType.plainColumn() + " NULL) CHARSET utf8mb4");
            statements.add("INSERT INTO probe VALUES (NULL)");
        }
        database.execute(statements.toArray(String[]::new));
    }

    /** Gives the sink's sessions the zone and the modes, as a server with these defaults would. */
    public String urlSuffix() {
        BerlinZone.in("");
        return "&sessionVariables="
                + URLEncoder.encode("time_zone='" + zone + "',sql_mode='" + String.join(",", modes) + "'", UTF_8);
    }

    /** Gives an ordinary client the same, and strictness. */
    public String session() {
        BerlinZone.in("");
        return "SET time_zone = '" + zone + "', sql_mode = 'STRICT_ALL_TABLES," + String.join(",", modes) + "'";
    }

    /** What the application does between two checkpoints: it marks the rows that are there, and gives some of them children. */
    public List<String> applicationWrites(String database, int checkpoint) {
        List<String> statements = new ArrayList<>(List.of("UPDATE " + database + ".t SET own = own + 1"));
        Map.of("by_key", "k", "by_value", "a").forEach((child, column) -> {
            if (contents.containsKey(child)) {
                statements.add(String.format(
                        "INSERT INTO %1$s.%2$s SELECT %4$d + family, %3$s FROM %1$s.t WHERE (family + %4$d) %% 3 = 0",
                        database, child, column, checkpoint * 100));
            }
        });
        return statements;
    }

    /** For each table, the fields to compare of its rows. */
    public Map<String, String> contents() {
        Map<String, String> all = new TreeMap<>(contents);
        all.put(
                "t",
                keyType.spelling()
                        + ", QUOTE(a), QUOTE(b), ver, QUOTE(UNIX_TIMESTAMP(moment)), QUOTE(seen), QUOTE(day), own");
        return all;
    }

    public DataType flinkType() {
        return DataTypes.ROW(
                DataTypes.FIELD("k", keyType.flinkType),
                DataTypes.FIELD("a", DataTypes.INT()),
                DataTypes.FIELD("b", DataTypes.STRING()),
                DataTypes.FIELD("ver", DataTypes.BIGINT()),
                DataTypes.FIELD("moment", DataTypes.TIMESTAMP_LTZ(3)),
                DataTypes.FIELD("family", DataTypes.INT()));
    }

    boolean updatesCutChildrenLoose() {
        return others.stream().anyMatch(statement -> statement.contains("ON UPDATE SET NULL"));
    }

    static <T> T oneOf(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Override
    public String toString() {
        return String.format(
                "%s by %s in %s %s, day %s, with %s",
                kind,
                keyType,
                zone,
                modes,
                generated,
                others.stream()
                        .map(statement -> statement.replaceAll(
                                "^CREATE \\w+ (\\w+).*?(ON UPDATE \\w+ ?\\w* ON DELETE [A-Z ]+|ERRNO = \\d+|$).*",
                                "$1 $2"))
                        .sorted()
                        .collect(toList()));
    }
}
