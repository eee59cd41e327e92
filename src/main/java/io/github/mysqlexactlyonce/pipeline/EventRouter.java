package io.github.mysqlexactlyonce.pipeline;

import static java.util.Objects.requireNonNull;

import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.sink.config.SinkSpec;
import io.github.mysqlexactlyonce.sink.writer.Intakes;
import io.github.mysqlexactlyonce.sink.writer.Router;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.cdc.common.event.*;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.OperationType;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a pipeline's events into rows and table changes, in their order. */
final class EventRouter implements Router<Event> {
    private static final Logger LOG = LoggerFactory.getLogger(EventRouter.class);

    private final SinkSpec spec;
    private final Intakes intakes;
    private final SchemaEvents schemaEvents;
    private final CascadeOrder order;
    private final Map<TableId, SourceTable> sources = new HashMap<>();
    private final Map<TableId, TableFeed> feeds = new HashMap<>();

    /** Each with the definition that the target had then, and may have for a while yet. */
    private final Map<TableId, Optional<String>> dropped = new HashMap<>();

    private final Set<TableId> absent = new HashSet<>();

    EventRouter(SinkSpec spec, Intakes intakes) throws IOException {
        intakes.prepareOwnTables();
        this.spec = spec;
        this.intakes = intakes;
        this.schemaEvents = new SchemaEvents(spec.input().fields.zone());
        this.order = new CascadeOrder(intakes);
    }

    @Override
    public void route(Event event) throws IOException {
        if (event instanceof DataChangeEvent) {
            write((DataChangeEvent) event);
        } else if (intakes.writer() != MySqlDataSink.WRITER) {
            // Every writer gets the schema events, and one journals them.
            return;
        } else if (event instanceof CreateTableEvent) {
            create((CreateTableEvent) event);
        } else {
            alter((SchemaChangeEvent) event);
        }
    }

    private void write(DataChangeEvent event) throws IOException {
        TableFeed table = feed(event.tableId());
        if (event.op() == OperationType.DELETE) {
            order.delete(table, table.convert(event.before(), RowKind.DELETE));
        } else if (event.op() == OperationType.INSERT) {
            order.insert(table, table.convert(event.after(), RowKind.INSERT));
        } else {
            GenericRowData after = table.convert(event.after(), RowKind.UPDATE_AFTER);
            order.update(table, event.before() == null ? after : table.convert(event.before(), RowKind.DELETE), after);
        }
    }

    /** Also comes before a table's first row after each restore, and may come again from another source task. */
    private void create(CreateTableEvent event) throws IOException {
        if (!sources.containsKey(event.tableId()) || absent.remove(event.tableId())) {
            create(event.tableId(), new SourceTable(event.getSchema()));
        }
    }

    private void create(TableId id, SourceTable source) throws IOException {
        sources.put(id, source);
        intakes.change(name(id), schemaEvents.create(source.schema, source.key));
    }

    private void alter(SchemaChangeEvent event) throws IOException {
        TableId id = event.tableId();
        SourceTable before = source(id);
        order.endRun();
        intakes.drainAll();
        for (TableChange change : schemaEvents.changes(before.schema, event)) {
            intakes.change(name(id), change);
            if (change.kind() == TableChange.Kind.DROP_TABLE) {
                absent.add(id);
                dropped.put(id, spec.preflight().find(name(id)).map(TableDefinition::ddl));
            }
        }
        sources.put(id, before.after(event));
        feeds.remove(id);
    }

    private TableFeed feed(TableId id) throws IOException {
        TableFeed feed = feeds.get(id);
        if (feed == null) {
            SourceTable source = source(id);
            Optional<TableDefinition> found = spec.preflight()
                    .find(name(id))
                    .map(table -> Optional.of(table.ddl()).equals(dropped.get(id))
                            // Other tables' foreign keys outlast the drop.
                            ? TableDefinition.expected(table.name(), List.of(), List.of(), Optional.of(table))
                            : table);
            feed = new TableFeed(spec, intakes, name(id), source, found);
            feeds.put(id, feed);
        }
        return feed;
    }

    private SourceTable source(TableId id) throws IOException {
        SourceTable source = requireNonNull(sources.get(id), "Flink CDC announces each table before its events.");
        if (absent.remove(id)) {
            LOG.warn(
                    "{} was dropped and is back. Flink CDC does not pass on its new definition, so it gets its former columns {}.",
                    id,
                    source.schema.getColumnNames());
            create(id, source);
        }
        return source;
    }

    private TableName name(TableId id) throws IOException {
        Optional<String> database =
                Optional.ofNullable(id.getSchemaName()).or(spec.target().connection()::database);
        return intakes.tableNamed(
                database.orElseThrow(() -> new IOException("No database is named for the table " + id
                        + ". End 'url' with /database, or route the table to database.table.")),
                id.getTableName());
    }

    @Override
    public void flush() throws IOException {
        order.endRun();
    }

    @Override
    public void follow(long appliedFingerprint) {
        feeds.values().removeIf(feed -> feed.differsFrom(appliedFingerprint));
    }
}
