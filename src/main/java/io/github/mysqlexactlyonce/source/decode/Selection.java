package io.github.mysqlexactlyonce.source.decode;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;

/** A query's select list, each expression once, and the way from its result to Flink's rows. */
@Internal
public final class Selection {
    private final List<String> expressions = new ArrayList<>();
    private final Field[] fields;
    private final int[] positions;
    private final int produced;
    private final int[] metadata;

    public Selection() {
        this(List.of(), List.of(), List.of());
    }

    /**
     * A row has the fields, and then the texts that the {@code metadata} expressions give.
     *
     * @param checked fields that must be readable, but are no part of the row
     */
    public Selection(List<Field> fields, List<String> metadata, List<Field> checked) {
        this.fields = Stream.concat(fields.stream(), checked.stream()).toArray(Field[]::new);
        this.positions = Stream.of(this.fields)
                .mapToInt(field -> add(field.expression()))
                .toArray();
        this.produced = fields.size();
        this.metadata = metadata.stream().mapToInt(this::add).toArray();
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
        GenericRowData row = new GenericRowData(produced + metadata.length);
        for (int i = 0; i < fields.length; i++) {
            Object value = fields[i].decode(cells[positions[i]]);
            if (i < produced) {
                row.setField(i, value);
            }
        }
        for (int i = 0; i < metadata.length; i++) {
            row.setField(produced + i, StringData.fromBytes(cells[metadata[i]]));
        }
        return row;
    }
}
