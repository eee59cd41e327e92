package io.github.mysqlexactlyonce.source.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;

/** A query's select list, each expression once, and the way from its result to Flink's rows. */
@Internal
public final class Selection {
    private static final byte[] INSERT = "INSERT".getBytes(UTF_8);

    private final List<String> expressions = new ArrayList<>();
    private final Field[] fields;
    private final int[] positions;

    private final boolean hasOperation;

    public Selection(List<Field> fields, boolean hasOperation) {
        this.hasOperation = hasOperation;
        this.fields = fields.toArray(new Field[0]);
        this.positions =
                fields.stream().mapToInt(field -> add(field.expression())).toArray();
    }

    /** Returns the expression's position in what {@link #cells} gives. */
    public int add(String expression) {
        if (!expressions.contains(expression)) {
            expressions.add(expression);
        }
        return expressions.indexOf(expression);
    }

    public List<String> expressions() {
        return expressions;
    }

    /** The current row as MySQL sent it, which spares the driver's conversions. */
    public byte[][] cells(ResultSet result) throws SQLException {
        byte[][] cells = new byte[expressions.size()][];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = result.getBytes(i + 1);
        }
        return cells;
    }

    public GenericRowData decode(byte[][] cells) throws IOException {
        GenericRowData row = new GenericRowData(hasOperation ? fields.length + 1 : fields.length);
        for (int i = 0; i < fields.length; i++) {
            row.setField(i, fields[i].decode(cells[positions[i]]));
        }
        if (hasOperation) {
            row.setField(fields.length, StringData.fromBytes(INSERT));
        }
        return row;
    }
}
