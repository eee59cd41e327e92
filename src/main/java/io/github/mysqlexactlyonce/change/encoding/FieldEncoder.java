package io.github.mysqlexactlyonce.change.encoding;

import io.github.mysqlexactlyonce.change.Text;
import org.apache.flink.table.data.RowData;

/** Renders one field of a row, which is not null, as a literal. */
interface FieldEncoder {
    void encode(RowData row, Text out);
}
