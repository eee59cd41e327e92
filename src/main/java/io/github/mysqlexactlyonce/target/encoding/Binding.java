package io.github.mysqlexactlyonce.target.encoding;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.ChangeCompactor;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.types.Misfit;
import io.github.mysqlexactlyonce.types.ValueCheck;
import io.github.mysqlexactlyonce.types.ValueChecks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** A row's fields matched with the columns that a table has at one moment. */
@Internal
public final class Binding {
    private final RowLayout layout;
    private final TableDefinition table;
    private final long fingerprint;
    private final Map<Integer, Column> columns = new LinkedHashMap<>();
    private final Map<Integer, Column> written = new LinkedHashMap<>();
    private final List<String> missing = new ArrayList<>();
    private final ValueCheck[] checks;
    private final Map<Integer, StoredForm> forms = new HashMap<>();
    private final boolean zeroAsksForId;
    private final boolean[] compared;
    private final Constraints constraints;

    public Binding(RowLayout layout, TableDefinition table, ColumnMapping mapping) {
        this.layout = layout;
        this.table = table;
        this.checks = new ValueCheck[layout.size()];
        this.compared = new boolean[layout.size()];
        for (int field = 0; field < layout.size(); field++) {
            String name = layout.names().get(field);
            Optional<Column> column = mapping.find(name, table);
            compared[field] = layout.isCompared(field);
            checks[field] = value -> null;
            if (column.isEmpty() && !mapping.drops(name)) {
                missing.add(name);
            } else if (column.isPresent()
                    && (!column.get().isGenerated() || layout.key().contains(field))) {
                columns.put(field, column.get());
                if (!column.get().isGenerated()) {
                    written.put(field, column.get());
                }
                checks[field] = ValueChecks.of(layout, field, table, column.get());
                forms.put(field, new StoredForm(column.get(), layout.type(field), checks[field]));
            }
        }
        this.zeroAsksForId = written.values().stream().anyMatch(Column::assignsIdForZero);
        // Which field goes where decides what was checked, as much as the table does.
        this.fingerprint = (table.fingerprint() + written.entrySet().toString().hashCode()) | 1;
        this.constraints = new Constraints(this);
    }

    public RowLayout layout() {
        return layout;
    }

    public TableDefinition table() {
        return table;
    }

    /** Equal for bindings that check values alike. Never {@link Change#UNCHECKED}. */
    public long fingerprint() {
        return fingerprint;
    }

    /** The fields that go to MySQL, in order, each with its column. Generated and dropped columns take none. */
    public Map<Integer, Column> written() {
        return written;
    }

    /** The {@link #written()} fields, and those of the key that MySQL generates, which only find rows. */
    public Map<Integer, Column> columns() {
        return columns;
    }

    public boolean hasGeneratedKey() {
        return columns.size() > written.size();
    }

    /** One of {@link #columns()}. */
    public Column column(int field) {
        return requireNonNull(columns.get(field));
    }

    /** What one of {@link #columns()} makes of its values. */
    public StoredForm form(int field) {
        return requireNonNull(forms.get(field));
    }

    public Optional<Integer> fieldOf(String columnName) {
        return columns.keySet().stream()
                .filter(field -> column(field).name().equalsIgnoreCase(columnName))
                .findFirst();
    }

    /** Flink's columns that the table lacks, and that no mapping accounts for. */
    public List<String> missing() {
        return missing;
    }

    /** The unique key that makes Flink's key unique in MySQL: the same columns if possible, else some of them. */
    public Optional<UniqueKey> keyIndex() {
        return table.uniqueKeys().stream()
                .filter(index -> index.expressions().isEmpty()
                        && index.columns().stream().allMatch(this::isKey))
                .max(Comparator.comparingInt(index -> index.columns().size()));
    }

    /** The unique keys on which rows with different Flink keys can collide. */
    public List<UniqueKey> otherUniqueKeys() {
        return table.uniqueKeys().stream()
                .filter(index -> index.isPrefixed()
                        || index.columns().stream().filter(this::isKey).count()
                                < layout.key().size())
                .collect(toList());
    }

    /** The field that goes into the AUTO_INCREMENT column, if any. */
    public Optional<Integer> autoIncrementField() {
        return written.keySet().stream()
                .filter(field -> column(field).isAutoIncrement())
                .findFirst();
    }

    /** Whether this value of the {@link #autoIncrementField()} has MySQL assign an id to a new row. */
    public boolean asksForId(Literal value) {
        return value.isNull() || (zeroAsksForId && value.isZero());
    }

    public boolean isKey(String columnName) {
        return fieldOf(columnName).filter(layout.key()::contains).isPresent();
    }

    /** The fields that a delete sets to NULL, if it keeps the row. */
    public List<Integer> clearedFields() {
        return written.keySet().stream()
                .filter(field ->
                        layout.rules().clearsOnDelete() && layout.rules().updates(field))
                .filter(field -> !layout.key().contains(field) && !column(field).isAutoIncrement())
                .collect(toList());
    }

    public Constraints constraints() {
        return constraints;
    }

    public ChangeCompactor compactor() {
        return compactor(!table.selfReferences().isEmpty());
    }

    /** For folding a change that MySQL has refused, and that therefore nothing refers to, into the next. */
    public ChangeCompactor compactorOfRefused() {
        return compactor(false).forCurrentChanges();
    }

    private ChangeCompactor compactor(boolean keepsUpsertBeforeDelete) {
        int autoIncrement = autoIncrementField()
                .filter(field -> !layout.key().contains(field))
                .orElse(ChangeCompactor.NO_AUTO_INCREMENT);
        return new ChangeCompactor(layout, autoIncrement, this::asksForId, keepsUpsertBeforeDelete);
    }

    /** Says which value of a change does not fit, and why. */
    public Optional<BadRow> check(Change change) {
        if (change.kind() == Change.Kind.UNKNOWN_OPERATION) {
            String operation = change.field(layout.size()).abbreviated();
            return Optional.of(new BadRow(
                    String.format(
                            "The column op holds %s for %s of %s, which is not an operation.",
                            operation, layout.identify(change), table.name()),
                    "Use INSERT, UPDATE, DELETE, +I, +U, -U, -D, c, r, u or d"));
        }
        Literal[] fields = change.fields(layout.size());
        for (int field = 0; field < fields.length; field++) {
            Misfit misfit = problem(change.kind(), field, fields[field]);
            if (misfit != null) {
                return Optional.of(new BadRow(
                        String.format(
                                "Cannot store %s in %s.%s for %s: %s.",
                                fields[field].abbreviated(),
                                table.name(),
                                column(field),
                                layout.identify(change),
                                misfit.reason()),
                        misfit.remedy()));
            }
        }
        return Optional.empty();
    }

    @Nullable
    Misfit problem(Change.Kind kind, int field, Literal value) {
        boolean onlyFindsRow = layout.rules().skipsAbsentRows() && layout.key().contains(field);
        if (!kind.isRemoval() && !onlyFindsRow) {
            return checks[field].problem(value);
        }
        if (field == layout.rules().version()) {
            // A tombstone is only a key, and deletes whichever version is stored. One out of range can still be
            // compared.
            Misfit misfit = value.isNull() ? null : checks[field].problem(value);
            return misfit == Misfit.OUT_OF_RANGE ? null : misfit;
        }
        // A key that the column cannot hold matches no row, which is what a delete or a mere update wants.
        return compared[field] && value.isNull() ? checks[field].problem(value) : null;
    }
}
