package io.github.mysqlexactlyonce.target.write;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/** Gives a stored row another key, so that MySQL runs its children's ON UPDATE actions in place of their ON DELETE ones. */
@Internal
public final class KeyChange {
    private KeyChange() {}

    /** Returns false, and changes nothing, if MySQL refuses: the row was then deleted, and another one inserted. */
    public static boolean apply(Session session, Binding binding, Change oldKey, Change newKey) throws MySqlException {
        if (binding.hasGeneratedKey()
                || binding.check(oldKey).isPresent()
                || binding.check(newKey).isPresent()
                || RepeatedHours.refusalOf(session, binding, Stream.of(newKey)).isPresent()) {
            return false;
        }
        StringJoiner assignments = new StringJoiner(", ");
        StringJoiner conditions = new StringJoiner(" AND ");
        for (int field : binding.layout().key()) {
            String column = binding.column(field).quotedName();
            ByteBuilder from = new ByteBuilder();
            ByteBuilder to = new ByteBuilder();
            binding.form(field).appendKey(oldKey.field(field), from);
            binding.form(field).appendStorable(newKey.field(field), to);
            assignments.add(column + " = " + to);
            conditions.add(binding.form(field).matchesConstant(column, from.toString()));
        }
        String sql =
                Sql.TAG + "UPDATE " + binding.table().name().quoted() + " SET " + assignments + " WHERE " + conditions;
        return SqlSavepoint.refusalOf(session, "before_key_change", () -> session.execute(sql))
                .isEmpty();
    }
}
