package io.github.mysqlexactlyonce.journal;

import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import java.util.List;

/** Changes to one table under one layout. */
public final class Part {
    private final TableName table;
    private final RowLayout layout;
    private final String sortKeyScheme;
    private final int lanes;
    private final List<Segment> segments;

    /**
     * Describes sealed segments.
     *
     * @param sortKeyScheme equal for parts whose sort keys can be compared
     * @param lanes the most lanes to split the changes into
     */
    public Part(TableName table, RowLayout layout, String sortKeyScheme, int lanes, List<Segment> segments) {
        this.table = table;
        this.layout = layout;
        this.sortKeyScheme = sortKeyScheme;
        this.lanes = lanes;
        this.segments = segments;
    }

    public TableName table() {
        return table;
    }

    public RowLayout layout() {
        return layout;
    }

    int lanes() {
        return lanes;
    }

    public List<Segment> segments() {
        return segments;
    }

    public Part inOneLane() {
        return new Part(table, layout, sortKeyScheme, 1, segments);
    }

    Part with(List<Segment> otherSegments) {
        return new Part(table, layout, sortKeyScheme, lanes, otherSegments);
    }

    /** A part of version 1 names no table, since its sink had only one. */
    boolean isForTableOf(Part other) {
        return table.equals(other.table)
                || table.table().isEmpty()
                || other.table.table().isEmpty();
    }

    public boolean canMergeWith(Part other) {
        return table.equals(other.table) && layout.equals(other.layout) && sortKeyScheme.equals(other.sortKeyScheme);
    }
}
