package io.github.mysqlexactlyonce.pipeline;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.flink.cdc.common.data.binary.BinaryRecordData;
import org.apache.flink.cdc.common.data.binary.BinaryStringData;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.types.DataType;
import org.apache.flink.cdc.common.utils.SchemaUtils;
import org.apache.flink.cdc.runtime.typeutils.BinaryRecordDataGenerator;

/** Stands for a binary log: events that a test appends, and that jobs of this JVM read from any position. */
final class EventLog {
    private static final Map<UUID, EventLog> ALL = new ConcurrentHashMap<>();

    final UUID id = UUID.randomUUID();
    private final List<Event> events = new ArrayList<>();
    private final List<Schema> schemasBefore = new ArrayList<>();
    private final Map<TableId, Schema> schemas = new HashMap<>();
    private final AtomicBoolean crash = new AtomicBoolean();

    /** Runs in the source's task, which passes on no barrier meanwhile. */
    volatile Consumer<Event> beforeEach = event -> {};

    volatile int read;

    volatile int checkpointed;

    EventLog() {
        ALL.put(id, this);
    }

    static EventLog find(UUID id) {
        return ALL.get(id);
    }

    synchronized void add(ChangeEvent event) {
        events.add(event);
        schemasBefore.add(schemas.get(event.tableId()));
        if (event instanceof SchemaChangeEvent) {
            schemas.compute(
                    event.tableId(),
                    (table, schema) -> SchemaUtils.applySchemaChangeEvent(schema, (SchemaChangeEvent) event));
        }
    }

    void insert(TableId table, Object... values) {
        add(DataChangeEvent.insertEvent(table, record(table, values)));
    }

    void update(TableId table, Object[] before, Object... after) {
        add(DataChangeEvent.updateEvent(table, record(table, before), record(table, after)));
    }

    void delete(TableId table, Object... values) {
        add(DataChangeEvent.deleteEvent(table, record(table, values)));
    }

    /** As the MySQL source does, it writes a string as a string whatever type the column is declared with. */
    private BinaryRecordData record(TableId table, Object[] values) {
        DataType[] types = schema(table).getColumnDataTypes().toArray(DataType[]::new);
        Object[] fields = values.clone();
        for (int field = 0; field < fields.length; field++) {
            if (fields[field] instanceof String) {
                types[field] = org.apache.flink.cdc.common.types.DataTypes.STRING();
                fields[field] = BinaryStringData.fromString((String) fields[field]);
            }
        }
        return new BinaryRecordDataGenerator(types).generate(fields);
    }

    synchronized Schema schema(TableId table) {
        return schemas.get(table);
    }

    synchronized int size() {
        return events.size();
    }

    synchronized ChangeEvent get(int position) {
        return (ChangeEvent) events.get(position);
    }

    synchronized Schema schemaBefore(int position) {
        return schemasBefore.get(position);
    }

    /** Fails the source's task once. */
    void crash() {
        crash.set(true);
    }

    boolean isCrashPending() {
        return crash.get();
    }

    void crashIfAsked() {
        if (crash.getAndSet(false)) {
            throw new IllegalStateException("The test crashes this task.");
        }
    }
}
