package io.github.mysqlexactlyonce.source.scan;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A row, with what it takes to go on after it. */
@Internal
public final class ScannedRow {
    private final RowData row;
    private final byte[][] cells;
    private final @Nullable KeyOrder order;

    ScannedRow(RowData row, byte[][] cells, @Nullable KeyOrder order) {
        this.row = row;
        this.cells = cells;
        this.order = order;
    }

    public RowData row() {
        return row;
    }

    /** What is left of this row's split after it. */
    ScanSplit restOf(ScanSplit split) {
        return order == null
                ? new ScanSplit(split.number(), split.range(), "", split.after(), true)
                : new ScanSplit(split.number(), split.range(), order.signature(), order.after(cells), false);
    }
}
