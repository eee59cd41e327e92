package io.github.mysqlexactlyonce.pipeline;

import io.github.mysqlexactlyonce.journal.Part;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.sink.config.SinkInput;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.Intakes;
import io.github.mysqlexactlyonce.sink.writer.RowIntake;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import io.github.mysqlexactlyonce.target.encoding.InputFields;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.cdc.common.data.RecordData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Takes one table's records for as long as neither its columns nor its target's change. */
final class TableFeed {
    private final Intakes intakes;
    private final SinkSpec spec;
    private final TableDefinition target;
    private final SourceTable source;
    private final RecordConverter converter;
    private final References references;
    private final Map<Part.Role, RowIntake> byRole = new EnumMap<>(Part.Role.class);

    TableFeed(SinkSpec sink, Intakes intakes, TableName name, SourceTable source, Optional<TableDefinition> found) {
        ColumnMapping mapping = sink.target().mapping();
        this.intakes = intakes;
        this.source = source;
        this.target = source.expectedIn(name, found, mapping);
        this.converter = new RecordConverter(source.schema, column -> mapping.find(column, target));
        RowType type = converter.type();
        InputFields fields = InputFields.all(type, sink.input().fields.zone());
        this.spec = sink.forTable(name, new SinkInput(fields, type.getFieldNames(), source.keyIn(found), false, false));
        this.references = new References(new Binding(spec.layout(), target, mapping));
    }

    References references() {
        return references;
    }

    /** Whether rows were encoded for another definition than this one. */
    boolean differsFrom(long fingerprint) {
        return references.binding().fingerprint() != fingerprint;
    }

    GenericRowData convert(RecordData record, RowKind kind) throws IOException {
        if (record.getArity() < source.fewestFields || record.getArity() > source.schema.getColumnCount()) {
            throw new IOException(String.format(
                    "Flink CDC sent a row of %d fields for %s, whose columns it last gave as %s. Nothing is lost: the job goes on from its last checkpoint.",
                    record.getArity(), target.name(), source.schema.getColumnNames()));
        }
        return converter.convert(record, kind);
    }

    RowIntake intake(Part.Role role) throws IOException {
        RowIntake intake = byRole.get(role);
        if (intake == null) {
            intake = intakes.openFor(spec, references.binding(), role);
            byRole.put(role, intake);
        }
        return intake;
    }
}
