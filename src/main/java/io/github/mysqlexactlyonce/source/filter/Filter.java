package io.github.mysqlexactlyonce.source.filter;

import io.github.mysqlexactlyonce.source.decode.Field;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.FunctionWithException;

/**
 * A Flink condition that MySQL can evaluate. It becomes SQL only when the job runs, because that depends on the
 * columns' types in MySQL. Negation is always on the leaves, so UNKNOWN may be taken for FALSE throughout.
 */
@Internal
public interface Filter extends Serializable {
    /** A condition on one field. */
    interface Leaf extends Serializable {
        String toSql(Comparisons comparisons);
    }

    /** {@code fields} finds a field by its name in Flink. */
    String toSql(FunctionWithException<String, Field, IOException> fields) throws IOException;

    static Filter on(String field, Leaf leaf) {
        return fields -> leaf.toSql(new Comparisons(fields.apply(field)));
    }

    static Filter allOf(List<Filter> parts) {
        return junction(true, parts);
    }

    static Filter junction(boolean needsAll, List<Filter> parts) {
        return fields -> {
            List<String> conditions = new ArrayList<>();
            for (Filter part : parts) {
                conditions.add(part.toSql(fields));
            }
            return needsAll ? Conditions.all(conditions) : Conditions.any(conditions);
        };
    }
}
