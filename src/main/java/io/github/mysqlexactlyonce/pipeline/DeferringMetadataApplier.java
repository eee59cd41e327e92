package io.github.mysqlexactlyonce.pipeline;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.cdc.common.event.SchemaChangeEventType;
import org.apache.flink.cdc.common.sink.MetadataApplier;

/**
 * Changes nothing in MySQL. Flink CDC calls it between two checkpoints, while the rows before the change are still in
 * the journal. The event then reaches the writer, which journals it in its place among them.
 */
final class DeferringMetadataApplier implements MetadataApplier {
    private static final long serialVersionUID = 1L;

    private final UUID pipeline;
    private Set<SchemaChangeEventType> accepted = EnumSet.allOf(SchemaChangeEventType.class);

    DeferringMetadataApplier(UUID pipeline) {
        this.pipeline = pipeline;
    }

    @Override
    public void applySchemaChange(SchemaChangeEvent event) {
        SchemaGuardCoordinator.record(pipeline, event);
    }

    @Override
    public MetadataApplier setAcceptedSchemaEvolutionTypes(Set<SchemaChangeEventType> types) {
        accepted = new HashSet<>(types);
        return this;
    }

    /** Without a table's CREATE, Flink CDC could not pass on its rows. */
    @Override
    public boolean acceptsSchemaEvolutionType(SchemaChangeEventType type) {
        return type == SchemaChangeEventType.CREATE_TABLE || accepted.contains(type);
    }
}
