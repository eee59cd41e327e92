package io.github.mysqlexactlyonce.source.filter;

import io.github.mysqlexactlyonce.source.BoundTable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * A Flink condition that MySQL can evaluate. It becomes SQL only when the job runs, because that depends on the
 * columns' types in MySQL. Negation is always on the leaves, so UNKNOWN may be taken for FALSE throughout.
 */
public abstract class Filter implements Serializable {
    private static final long serialVersionUID = 1L;

    /** A condition on one field. */
    interface Leaf extends Serializable {
        String toSql(Comparisons comparisons);
    }

    Filter() {}

    public abstract String toSql(BoundTable table) throws IOException;

    public static Filter allOf(List<Filter> parts) {
        return new Junction(true, parts);
    }

    static Filter anyOf(List<Filter> parts) {
        return new Junction(false, parts);
    }

    static Filter on(String field, Leaf leaf) {
        return new OnField(field, leaf);
    }

    private static final class OnField extends Filter {
        private static final long serialVersionUID = 1L;

        private final String field;
        private final Leaf leaf;

        OnField(String field, Leaf leaf) {
            this.field = field;
            this.leaf = leaf;
        }

        @Override
        public String toSql(BoundTable table) throws IOException {
            return leaf.toSql(new Comparisons(table.field(field)));
        }
    }

    private static final class Junction extends Filter {
        private static final long serialVersionUID = 1L;

        private final boolean needsAll;
        private final List<Filter> parts;

        Junction(boolean needsAll, List<Filter> parts) {
            this.needsAll = needsAll;
            this.parts = new ArrayList<>(parts);
        }

        @Override
        public String toSql(BoundTable table) throws IOException {
            List<String> conditions = new ArrayList<>();
            for (Filter part : parts) {
                conditions.add(part.toSql(table));
            }
            return needsAll ? Conditions.all(conditions) : Conditions.any(conditions);
        }
    }
}
