package io.github.mysqlexactlyonce.sink.changelog;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * Makes random changes to a few keys and applies each to the reference table. The sink knows no order between keys, so
 * a change that the reference refuses is kept as a bad row only where every order would refuse it: the rows in its way
 * then stay as they are for the whole checkpoint.
 */
public final class ChangelogSource {
    private static final int DUPLICATE = 1062;
    private static final int HAS_CHILDREN = 1451;
    private static final int NO_PARENT = 1452;
    private static final long NEWEST = 100;
    private static final List<Instant> MOMENTS = Stream.of(
                    "2024-10-27T00:30:00Z",
                    "2024-10-27T01:30:00Z",
                    "2024-06-30T22:30:00Z",
                    "2023-12-31T15:59:59.999Z",
                    "2024-01-15T22:59:59.500Z")
            .map(Instant::parse)
            .collect(toList());

    private final Connection connection;
    private final ReferenceTable reference;
    private final RandomSchema schema;
    private final TableKind kind;
    private final Rules rules;
    private final Random random;
    private final int families;

    /** Whether each spelling of a key has its own writer, as in SQL. The query then holds one spelling of a family at a time. */
    private final boolean partitionsBySpelling;

    private final Map<Integer, Object> spellings = new HashMap<>();
    private final Set<Integer> everExisted = new HashSet<>();
    private final Set<Integer> seen = new HashSet<>();
    private final Set<Integer> changed = new HashSet<>();
    private final Set<Integer> finished = new HashSet<>();
    private final Set<Integer> respelled = new HashSet<>();
    private final Set<Integer> endInAClash = new HashSet<>();
    private int badRows;
    private int supersededBadRows;

    public ChangelogSource(Statement statement, RandomSchema schema, Rules rules, Random random) throws SQLException {
        this.connection = statement.getConnection();
        this.reference = new ReferenceTable(statement, schema, rules);
        this.schema = schema;
        this.kind = schema.kind;
        this.rules = rules;
        this.random = random;
        this.families = Math.min(schema.keyType.families.size(), kind.reusesKeys() ? 8 : 16);
        this.partitionsBySpelling = kind.key().size() == 1 && !rules.ignoresDeletes && random.nextBoolean();
    }

    /** Where the sink only updates, inserts some rows as the application would, here and in the sink's database. */
    public void insertRowsToUpdate(String sinksDatabase) throws SQLException {
        for (int family = 0; rules.updatesOnly && family < families; family++) {
            Row row = randomRow(family);
            if (random.nextInt(4) > 0 && reference.holds(row) && !reference.has(row) && takes(row)) {
                reference.insert(sinksDatabase + ".t", row);
            }
        }
        connection.commit();
    }

    private boolean takes(Row row) {
        try {
            reference.insert("t", row);
            return true;
        } catch (SQLException refused) {
            assertThat(refused.getSQLState()).as(refused.toString()).doesNotStartWith("42");
            return false;
        }
    }

    public void startCheckpoint() throws SQLException {
        Stream.of(seen, changed, finished, respelled, endInAClash).forEach(Set::clear);
        seen.addAll(reference.families("TRUE"));
        badRows = 0;
        supersededBadRows = 0;
    }

    /** One change, as the one or two rows that spell it, or nothing. */
    public List<Row> next() throws SQLException {
        int family = random.nextInt(families);
        Row row = randomRow(family);
        if (finished.contains(family) || (!kind.reusesKeys() && everExisted.contains(family) && !reference.has(row))) {
            return List.of();
        }
        List<Row> rows = spell(row, family);
        Savepoint before = connection.setSavepoint();
        boolean clashes = false;
        try {
            apply(rows);
            changed.add(family);
            everExisted.add(family);
        } catch (SQLException refused) {
            assertThat(refused.getSQLState()).as(refused.toString()).doesNotStartWith("42");
            connection.rollback(before);
            clashes = refused.getSQLState().equals("23000")
                    && Set.of(DUPLICATE, HAS_CHILDREN, NO_PARENT).contains(refused.getErrorCode());
            if (!rules.deadLetters
                    || isRespelling(rows)
                    || (clashes && !keepInTheWay(row, family, refused.getErrorCode()))) {
                return List.of();
            }
            badRows++;
        }
        record(rows, family, clashes);
        return rows;
    }

    /** How many of this checkpoint's changes the reference has refused. */
    public int badRows() {
        return badRows;
    }

    /**
     * How many of those only clashed and were followed by another of their key, which may replace them. A sink that only
     * updates may also find that a cascade has taken the row.
     */
    public int supersededBadRows() throws SQLException {
        Set<Integer> gone = new HashSet<>(rules.updatesOnly ? endInAClash : Set.of());
        gone.removeAll(reference.families("TRUE"));
        return supersededBadRows + gone.size();
    }

    public int partition(Row row) {
        return partitionsBySpelling ? String.valueOf(row.getField(0)).hashCode() & 0xffff : row.<Integer>getFieldAs(5);
    }

    private List<Row> spell(Row row, int family) {
        if (kind.key().isEmpty()) {
            return List.of(row);
        }
        Row removal = Row.copy(row);
        removal.setKind(random.nextBoolean() ? RowKind.DELETE : RowKind.UPDATE_BEFORE);
        removal.setField(3, randomVersion());
        Object spelling = spellings.computeIfAbsent(family, unused -> row.getField(0));
        if (partitionsBySpelling) {
            removal.setField(0, spelling);
            if (!spelling.equals(row.getField(0)) && !respelled.contains(family) && random.nextInt(3) == 0) {
                removal.setField(3, NEWEST);
                return List.of(removal, row);
            }
            row.setField(0, spelling);
        }
        // Between two writers that both end with a removal, or both with a row, no order is known.
        if (!respelled.contains(family) && random.nextInt(kind.reusesKeys() ? 4 : 8) == 0) {
            return List.of(removal);
        }
        removal.setKind(RowKind.UPDATE_BEFORE);
        return random.nextInt(3) == 0 ? List.of(removal, row) : List.of(row);
    }

    private void apply(List<Row> rows) throws SQLException {
        Row first = rows.get(0);
        Row last = rows.get(rows.size() - 1);
        boolean isUpdate = rows.size() == 2
                && first.getKind() == RowKind.UPDATE_BEFORE
                && (!isRespelling(rows) || reference.hasAsOne(first, last));
        if (first.getKind() != RowKind.INSERT && !isUpdate) {
            reference.delete(first);
        }
        if (last.getKind() == RowKind.INSERT) {
            reference.upsert(
                    last,
                    Math.max(
                            ReferenceTable.version(last),
                            isUpdate && !rules.ignoresDeletes ? ReferenceTable.version(first) : 0));
        }
    }

    /** Finishes the keys whose rows have refused a change, unless they have changed, and says whether it could. */
    private boolean keepInTheWay(Row row, int family, int code) throws SQLException {
        List<Integer> inTheWay = List.of();
        if (code == DUPLICATE) {
            if (kind.key().isEmpty()) {
                return !changed.contains(family);
            }
            inTheWay = reference.rivals(row);
        } else if (kind.isTree() && code == NO_PARENT) {
            inTheWay = List.of(row.<Integer>getFieldAs(1));
            if (seen.containsAll(inTheWay)) {
                return false;
            }
        } else if (kind.isTree()) {
            // Where a delete may cascade, it matters which rows are below it just then.
            if (kind != TableKind.TREE) {
                return false;
            }
            inTheWay = reference.families("a = " + family + " AND k <> a");
            // The sink can delete a row that is only its own child.
            if (inTheWay.isEmpty()) {
                return false;
            }
        }
        if (!Collections.disjoint(inTheWay, changed)) {
            return false;
        }
        finished.addAll(inTheWay);
        return true;
    }

    private void record(List<Row> rows, int family, boolean clashes) {
        Row last = rows.get(rows.size() - 1);
        if (endInAClash.remove(family)) {
            supersededBadRows++;
        }
        if (clashes) {
            endInAClash.add(family);
        }
        if (isRespelling(rows)) {
            respelled.add(family);
            spellings.put(family, last.getField(0));
        }
        // A row after a lone retraction would have made it an update. A clash that is replaced may leave its mark on
        // the next row.
        if (last.getKind() == RowKind.UPDATE_BEFORE
                || (clashes && (rules.merges() || schema.updatesCutChildrenLoose()))) {
            finished.add(family);
        }
    }

    private static boolean isRespelling(List<Row> rows) {
        return !Objects.equals(
                rows.get(0).getField(0), rows.get(rows.size() - 1).getField(0));
    }

    private Row randomRow(int family) {
        // The sink refuses a value that cannot fit even in a change that is too old to count, or finds no row.
        boolean mayMisfit = !rules.versioned && !rules.updatesOnly;
        boolean hasNulls = mayMisfit || rules.ignoresNull || !kind.hasRequiredValues();
        Integer a = hasNulls && random.nextInt(5) == 0 ? null : random.nextInt(kind.isTree() ? families : 10);
        boolean bIsKey = kind.key().contains("b");
        List<String> texts = bIsKey
                ? List.of("x", "X", "y")
                : kind == TableKind.UNIQUE_ENUM
                        ? List.of("p", "q", "r", "s")
                        : List.of("p", "q", "r", "s", "t", "'", "\\", ",");
        String b = hasNulls && !bIsKey && random.nextInt(5) == 0 ? null : RandomSchema.oneOf(texts, random);
        Instant moment = random.nextInt(5) == 0 ? null : RandomSchema.oneOf(MOMENTS, random);
        return Row.of(
                RandomSchema.oneOf(schema.keyType.families.get(family), random), a, b, randomVersion(), moment, family);
    }

    private long randomVersion() {
        return random.nextInt(kind.hasUniqueA() || kind.hasUniqueB() || kind.isTree() ? 3 : 20);
    }
}
