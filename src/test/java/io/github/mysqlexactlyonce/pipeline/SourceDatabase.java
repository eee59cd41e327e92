package io.github.mysqlexactlyonce.pipeline;

import static java.util.stream.Collectors.joining;

import io.github.mysqlexactlyonce.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.schema.Column;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.types.DataTypes;

/**
 * Makes random changes to a real database, and logs what Flink CDC's MySQL source would send for them: only the row
 * that a statement names, nothing of a cascade, and a change of key as a delete and an insert.
 */
final class SourceDatabase implements AutoCloseable {
    /** Each action on delete and on update, a cycle, a table that refers to itself, and a referenced unique key. */
    static final String[] DDL = {
        "SET foreign_key_checks = 0",
        "CREATE TABLE teams (id INT PRIMARY KEY, serial INT, captain INT, FOREIGN KEY (captain) REFERENCES people (id) ON DELETE SET NULL ON UPDATE SET NULL)",
        "CREATE TABLE people (id INT PRIMARY KEY, serial INT, team INT, badge INT UNIQUE, FOREIGN KEY (team) REFERENCES teams (id) ON DELETE RESTRICT ON UPDATE CASCADE)",
        "CREATE TABLE orders (id INT PRIMARY KEY, serial INT, person INT, parent INT, FOREIGN KEY (person) REFERENCES people (id) ON DELETE CASCADE ON UPDATE CASCADE,"
                + " FOREIGN KEY (parent) REFERENCES orders (id) ON DELETE CASCADE)",
        "CREATE TABLE items (id INT PRIMARY KEY, serial INT, order_id INT, slot INT UNIQUE, FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE)",
        "CREATE TABLE visits (id INT PRIMARY KEY, serial INT, badge INT, order_id INT, FOREIGN KEY (badge) REFERENCES people (badge) ON DELETE SET NULL ON UPDATE CASCADE,"
                + " FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE RESTRICT)",
        "CREATE TABLE notes (id INT PRIMARY KEY, serial INT)"
    };

    static final List<String> TABLES = List.of("teams", "people", "orders", "items", "visits", "notes");
    private static final int VALUES = 14;

    private final Connection connection;
    private final Statement statement;
    private final String loggedAs;
    private final Random random;
    private EventLog log = new EventLog();
    private int serial;

    SourceDatabase(TestDatabase db, String loggedAs, Random random) throws SQLException {
        db.execute(DDL);
        this.connection = db.connect();
        this.statement = connection.createStatement();
        this.loggedAs = loggedAs;
        this.random = random;
        for (String table : TABLES) {
            Schema.Builder schema = Schema.newBuilder().primaryKey("id");
            db.rows("SHOW COLUMNS FROM " + table)
                    .forEach(column -> schema.physicalColumn(column.split("[|]", -1)[0], DataTypes.INT()));
            log.add(new CreateTableEvent(id(table), schema.build()));
        }
    }

    /** Logs all rows in a random order, and from then on each change. */
    void snapshotInto(EventLog snapshot) throws SQLException {
        List<Runnable> rows = new ArrayList<>();
        for (String table : TABLES) {
            snapshot.add(new CreateTableEvent(id(table), log.schema(id(table))));
            select(table, "TRUE").forEach(row -> rows.add(() -> snapshot.insert(id(table), row)));
        }
        Collections.shuffle(rows, random);
        rows.forEach(Runnable::run);
        log = snapshot;
    }

    void changeRows(int count) throws SQLException {
        for (int i = 0; i < count; i++) {
            try {
                changeRow(TABLES.get(random.nextInt(TABLES.size())), random.nextInt(VALUES));
            } catch (java.sql.SQLIntegrityConstraintViolationException refused) {
                // The source's own keys turn down many random statements.
            }
        }
    }

    private void changeRow(String table, int key) throws SQLException {
        List<String> columns = log.schema(id(table)).getColumnNames();
        List<Object[]> found = select(table, "id = " + key);
        int choice = random.nextInt(10);
        if (found.isEmpty()) {
            statement.execute("INSERT INTO " + table + " VALUES (" + key + ", " + serial++
                    + columns.stream().skip(2).map(column -> ", " + value()).collect(joining()) + ")");
            log.insert(id(table), select(table, "id = " + key).get(0));
        } else if (choice < 2) {
            statement.execute("DELETE FROM " + table + " WHERE id = " + key);
            log.delete(id(table), found.get(0));
        } else if (choice < 4) {
            int newKey = (key + 1 + random.nextInt(VALUES - 1)) % VALUES;
            statement.execute("UPDATE " + table + " SET id = " + newKey + " WHERE id = " + key);
            log.delete(id(table), found.get(0));
            log.insert(id(table), select(table, "id = " + newKey).get(0));
        } else {
            String column = columns.get(1 + random.nextInt(columns.size() - 1));
            statement.execute("UPDATE " + table + " SET " + column + " = "
                    + (column.equals("serial") ? serial++ : value()) + " WHERE id = " + key);
            log.update(id(table), found.get(0), select(table, "id = " + key).get(0));
        }
    }

    /** Columns that it adds are named c and a number, and only those does it change again. */
    void changeSchema() throws SQLException {
        String table = TABLES.get(random.nextInt(TABLES.size()));
        List<Column> columns = log.schema(id(table)).getColumns();
        Column last = columns.get(columns.size() - 1);
        String name = "c" + serial++;
        int choice = random.nextInt(5);
        if (choice == 0 && List.of("items", "visits", "notes").contains(table)) {
            statement.execute("TRUNCATE " + table);
            log.add(new TruncateTableEvent(id(table)));
        } else if (choice <= 1 || !last.getName().matches("c\\d+")) {
            statement.execute("ALTER TABLE " + table + " ADD " + name + " INT DEFAULT " + serial);
            log.add(new AddColumnEvent(
                    id(table),
                    List.of(AddColumnEvent.last(Column.physicalColumn(name, DataTypes.INT(), null, "" + serial)))));
        } else if (choice == 2) {
            statement.execute("ALTER TABLE " + table + " RENAME COLUMN " + last.getName() + " TO " + name);
            log.add(new RenameColumnEvent(id(table), Map.of(last.getName(), name)));
        } else if (choice == 3) {
            boolean toText = last.getType().equals(DataTypes.INT());
            statement.execute("ALTER TABLE " + table + " MODIFY " + last.getName() + (toText ? " VARCHAR(9)" : " INT"));
            log.add(new AlterColumnTypeEvent(
                    id(table), Map.of(last.getName(), toText ? DataTypes.VARCHAR(9) : DataTypes.INT())));
        } else {
            statement.execute("ALTER TABLE " + table + " DROP " + last.getName());
            log.add(new DropColumnEvent(id(table), List.of(last.getName())));
        }
    }

    private Object value() {
        return random.nextInt(5) == 0 ? "NULL" : random.nextInt(VALUES);
    }

    private List<Object[]> select(String table, String condition) throws SQLException {
        List<Object[]> rows = new ArrayList<>();
        try (ResultSet result = statement.executeQuery("SELECT * FROM " + table + " WHERE " + condition)) {
            while (result.next()) {
                Object[] row = new Object[result.getMetaData().getColumnCount()];
                for (int column = 0; column < row.length; column++) {
                    row[column] = result.getObject(column + 1);
                }
                rows.add(row);
            }
        }
        return rows;
    }

    private TableId id(String table) {
        return TableId.tableId(loggedAs, table);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
