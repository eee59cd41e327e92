package io.github.mysqlexactlyonce.testing;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** Runs SQL as root. Each call has a connection of its own, so it works across restarts. */
public interface RootAccess {
    Connection connect() throws SQLException;

    /** Runs the statements in one session. */
    default void execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** One string a row: columns joined by '|', null as NULL. */
    default List<String> rows(String query) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            int columns = result.getMetaData().getColumnCount();
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                var row = new StringJoiner("|");
                for (int column = 1; column <= columns; column++) {
                    row.add(Objects.toString(result.getString(column), "NULL"));
                }
                rows.add(row.toString());
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The result of a query that returns one whole number. */
    default long number(String query) {
        return Long.parseLong(rows(query).get(0));
    }
}
