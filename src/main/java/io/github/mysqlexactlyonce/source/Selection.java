package io.github.mysqlexactlyonce.source;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;

/** A query's select list, each expression once, and the way from its result to Flink's rows. */
final class Selection {
    private final List<String> expressions = new ArrayList<>();
    private final Field[] fields;
    private final int[] positions;

    Selection(List<Field> fields) {
        this.fields = fields.toArray(new Field[0]);
        this.positions =
                fields.stream().mapToInt(field -> add(field.expression())).toArray();
    }

    /** Returns the expression's position in what {@link #cells} gives. */
    int add(String expression) {
        if (!expressions.contains(expression)) {
            expressions.add(expression);
        }
        return expressions.indexOf(expression);
    }

    List<String> expressions() {
        return expressions;
    }

    /** The current row as MySQL sent it, which spares the driver's conversions. */
    byte[][] cells(ResultSet result) throws SQLException {
        byte[][] cells = new byte[expressions.size()][];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = result.getBytes(i + 1);
        }
        return cells;
    }

    GenericRowData decode(byte[][] cells) throws IOException {
        GenericRowData row = new GenericRowData(fields.length);
        for (int i = 0; i < fields.length; i++) {
            row.setField(i, fields[i].decode(cells[positions[i]]));
        }
        return row;
    }
}
