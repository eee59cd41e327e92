package io.github.mysqlexactlyonce.journal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Changes to one table under one layout, or one change to the table itself. */
@Internal
public final class Part {
    /** What may be moved past a part. Manifests store the names. */
    public enum Role {
        /** The rows of other tables. The part may be merged with others of its table. */
        ROWS,
        /** Nothing, since its changes reach other tables' rows. */
        FENCE,
        /** Nothing. It holds the delete of a row's old key and the upsert of its new one, and the row's children follow. */
        KEY_CHANGE
    }

    private final TableName table;
    private final @Nullable RowLayout layout;
    private final String sortKeyScheme;
    private final int lanes;
    private final List<Segment> segments;
    private final Role role;
    private final @Nullable TableChange change;

    /**
     * Describes sealed segments.
     *
     * @param sortKeyScheme equal for parts whose sort keys can be compared
     * @param lanes the most lanes to split the changes into
     */
    public Part(TableName table, RowLayout layout, String sortKeyScheme, int lanes, List<Segment> segments) {
        this(table, layout, sortKeyScheme, lanes, segments, Role.ROWS, null);
    }

    public Part(TableName table, TableChange change) {
        this(table, null, "", 0, List.of(), Role.FENCE, change);
    }

    @JsonCreator
    private Part(
            TableName table,
            @Nullable RowLayout layout,
            String sortKeyScheme,
            int lanes,
            List<Segment> segments,
            @Nullable Role role,
            @Nullable TableChange change) {
        this.role = role == null ? Role.ROWS : role;
        this.change = change;
        this.table = table;
        this.layout = layout;
        this.sortKeyScheme = sortKeyScheme;
        this.lanes = lanes;
        this.segments = segments;
    }

    public TableName table() {
        return table;
    }

    /** Not for a change to the table. */
    public RowLayout layout() {
        return requireNonNull(layout);
    }

    Role role() {
        return role;
    }

    Optional<TableChange> change() {
        return Optional.ofNullable(change);
    }

    public Part as(Role otherRole) {
        return new Part(
                table, layout, sortKeyScheme, otherRole == Role.KEY_CHANGE ? 1 : lanes, segments, otherRole, change);
    }

    int lanes() {
        return lanes;
    }

    public List<Segment> segments() {
        return segments;
    }

    public Part inOneLane() {
        return new Part(table, layout(), sortKeyScheme, 1, segments);
    }

    Part with(List<Segment> otherSegments) {
        return new Part(table, layout(), sortKeyScheme, lanes, otherSegments);
    }

    /** A part of version 1 names no table, since its sink had only one. */
    boolean isForTableOf(Part other) {
        return table.equals(other.table)
                || table.table().isEmpty()
                || other.table.table().isEmpty();
    }

    public boolean canMergeWith(Part other) {
        return table.equals(other.table) && layout().equals(other.layout) && sortKeyScheme.equals(other.sortKeyScheme);
    }
}
