package io.github.mysqlexactlyonce.types;

import io.github.mysqlexactlyonce.mysql.ByteBuilder;
import org.apache.flink.table.data.RowData;

/** Renders one field of a row, which is not null, as a literal. */
public interface FieldEncoder {
    void encode(RowData row, ByteBuilder out);
}
