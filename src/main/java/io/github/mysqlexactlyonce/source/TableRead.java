package io.github.mysqlexactlyonce.source;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.ConnectionOptions;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.SubmissionCheck;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.source.filter.Filter;
import java.io.IOException;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

/** What a query wants of a table: which columns, as which types, of which rows. */
@Internal
public final class TableRead implements Serializable {
    private static final long serialVersionUID = 1L;

    private final ConnectionOptions connection;
    private final TableName table;
    private final ZoneId flinkZone;
    private final RowType declared;
    private final List<String> key;
    private final RowType produced;
    private final Filter filter;
    private final List<String> metadata;
    private final Access access;

    /** All declared columns of all rows. */
    public TableRead(
            ConnectionOptions connection, TableName table, ZoneId flinkZone, RowType declared, List<String> key) {
        this.key = List.copyOf(key);
        this.connection = connection.forTable(table.toString());
        this.table = table;
        this.flinkZone = flinkZone;
        this.declared = declared;
        this.produced = declared;
        this.filter = Filter.allOf(List.of());
        this.metadata = List.of();
        this.access = Access.READ;
    }

    private TableRead(TableRead base, RowType produced, Filter filter, List<String> metadata, Access access) {
        this.connection = base.connection;
        this.table = base.table;
        this.flinkZone = base.flinkZone;
        this.declared = base.declared;
        this.key = base.key;
        this.produced = produced;
        this.filter = filter;
        this.metadata = List.copyOf(metadata);
        this.access = access;
    }

    /** Each path is one position among the declared columns. */
    public TableRead project(int[][] paths) {
        List<RowType.RowField> fields =
                Stream.of(paths).map(path -> declared.getFields().get(path[0])).collect(toList());
        return new TableRead(this, new RowType(false, fields), filter, metadata, access);
    }

    public TableRead where(List<Filter> filters) {
        return new TableRead(this, produced, Filter.allOf(List.of(filter, Filter.allOf(filters))), metadata, access);
    }

    /** Each row then ends in these: {@linkplain RowLayout#DIGEST digests}, or {@code op}, which always says INSERT. */
    public TableRead withMetadata(List<String> keys) {
        return new TableRead(this, produced, filter, keys, access);
    }

    /** For the scan of an UPDATE or DELETE, which waits for the primary rather than read a replica. */
    public TableRead forUpdate() {
        return new TableRead(this, produced, filter, metadata, Access.READ_FOR_UPDATE);
    }

    Access access() {
        return access;
    }

    /** Deletes just the rows that this read would give. */
    public String deleteStatement(Session session) throws IOException {
        return new BoundTable(session, this).delete(session);
    }

    List<String> metadata() {
        return metadata;
    }

    public TableName table() {
        return table;
    }

    public RowType declared() {
        return declared;
    }

    /** The primary key that is declared in Flink, if any. */
    List<String> key() {
        return key;
    }

    /** Refuses a table or a column that is missing, or that cannot be read as it is declared. */
    public void checkIfReachable() {
        SubmissionCheck.ifReachable(connection, access, session -> new BoundTable(session, this).producedFields());
    }

    public ConnectionOptions connection() {
        return connection;
    }

    ZoneId flinkZone() {
        return flinkZone;
    }

    public RowType produced() {
        return produced;
    }

    Filter filter() {
        return filter;
    }
}
