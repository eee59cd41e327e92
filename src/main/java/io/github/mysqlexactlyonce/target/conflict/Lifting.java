package io.github.mysqlexactlyonce.target.conflict;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.ByteBuilder;
import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.KeyChanges;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.write.Projection;
import io.github.mysqlexactlyonce.target.write.RowCounts;
import io.github.mysqlexactlyonce.target.write.SqlSavepoint;
import io.github.mysqlexactlyonce.target.write.Statements;
import io.github.mysqlexactlyonce.target.write.TableWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The last resort for a cycle in a column that has no spare value: a row is taken out of the table, and put back with
 * its new values once the others have moved. Its children are not told, so they keep their parent.
 */
final class Lifting {
    /** Their rows wait in the session's variables. A column without spare values cannot have many. */
    private static final int MOST_ROWS = 1000;

    private final TableWriter writer;
    private final Binding binding;
    private final Statements statements;
    private final List<Column> columns;
    /** By chain number: the statement that puts the row back. */
    private final Map<Integer, String> lifted = new LinkedHashMap<>();

    Lifting(TableWriter writer) {
        this.writer = writer;
        this.binding = writer.binding();
        this.statements = new Statements(binding);
        this.columns = binding.table().columns().stream()
                .filter(column -> !column.isGenerated())
                .collect(toList());
    }

    /** Lifts the rows of those chains that come down to one update of a row that exists. */
    void lift(List<KeyChanges> chains) throws MySqlException {
        for (KeyChanges chain : chains) {
            List<Change> changes = writer.foldAgainstStored(chain.changes());
            if (lifted.size() < MOST_ROWS
                    && changes.size() == 1
                    && changes.get(0).kind() == Change.Kind.UPSERT
                    && writer.exists(changes.get(0))) {
                lift((int) chain.ordinal(), changes);
            }
        }
    }

    BitSet lifted() {
        BitSet numbers = new BitSet();
        lifted.keySet().forEach(numbers::set);
        return numbers;
    }

    /** Returns the chains whose rows still do not fit, and are therefore missing. */
    BitSet putBack(RowCounts counts) throws MySqlException {
        BitSet clashing = new BitSet();
        for (Map.Entry<Integer, String> row : lifted.entrySet()) {
            clashing.set(
                    row.getKey(),
                    SqlSavepoint.refusalOf(() -> writer.session().execute(row.getValue()))
                            .isPresent());
            counts.addWritten();
        }
        return clashing;
    }

    private void lift(int number, List<Change> change) throws MySqlException {
        Session session = writer.session();
        List<String> variables = IntStream.range(0, columns.size())
                .mapToObj(i -> "@lifted_" + lifted.size() + "_" + i)
                .collect(toList());
        statements.selectInto(columns, variables).execute(session, change);
        SqlSavepoint.withoutForeignKeyChecks(session, () -> statements.delete().execute(session, change));
        Literal[] values = change.get(0).fields(binding.layout().size());
        List<String> row = new ArrayList<>(variables);
        for (int field : writer.fieldsSet(values)) {
            ByteBuilder value = new ByteBuilder();
            new Projection(binding, List.of(field)).appendComparable(change.get(0), value);
            row.set(columns.indexOf(binding.column(field)), value.toString());
        }
        lifted.put(number, statements.insertOne(columns, row));
    }
}
