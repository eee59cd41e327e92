package io.github.mysqlexactlyonce.target.bookkeeping;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.RowLayout;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.mysql.schema.Listings;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Base64;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Where bad rows go, in the transaction that applies the good ones around them. */
@Internal
public final class DeadLetterTable extends OwnTable {
    private static final JsonFactory JSON = new JsonFactory();
    private static final int LONGEST_ERROR = 2000;
    private static final int SHORTENED_VALUE = 200;

    private final TableName target;

    public DeadLetterTable(TableName name, TableName target) {
        super(
                name,
                "sink.dead-letter-table",
                "INSERT",
                List.of(
                        "id BIGINT NOT NULL AUTO_INCREMENT",
                        "target_table VARCHAR(130) NOT NULL",
                        "change_json JSON NOT NULL",
                        "error TEXT NOT NULL",
                        "failed_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3)"),
                "PRIMARY KEY (id)");
        this.target = target;
    }

    /** Whether such a table exists. */
    public static boolean exists(Session session, TableName name) throws MySqlException {
        return Listings.hasTable(session, name)
                && new DeadLetterTable(name, name)
                        .tablesLikeIt(session).stream()
                                .anyMatch(found -> found.table().equalsIgnoreCase(name.table()));
    }

    public RetryTable retries() {
        return new RetryTable(name, target);
    }

    /** Returns the letter's id. */
    public long add(Session session, RowLayout layout, Change change, String error) throws IOException {
        String sql = insert(json(layout, change, Integer.MAX_VALUE), error);
        if (sql.getBytes(UTF_8).length >= session.maxPacketBytes() - 64) {
            sql = insert(json(layout, change, SHORTENED_VALUE), "Long values are cut short here. " + error);
        }
        session.execute(sql);
        return session.queryOne("SELECT LAST_INSERT_ID()", row -> row.getLong(1));
    }

    private String insert(String json, String error) {
        return Sql.TAG + "INSERT INTO " + name.quoted() + " (target_table, change_json, error) VALUES ("
                + Sql.string(target.toString()) + ", " + Sql.string(json) + ", "
                + Sql.string(start(error, LONGEST_ERROR)) + ")";
    }

    /** Such as {@code {"op": "UPSERT", "row": {"id": 7, "amount": 12.49}}}. */
    public static String json(RowLayout layout, Change change, int longestValue) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            out.writeStartObject();
            boolean unknown = change.kind() == Change.Kind.UNKNOWN_OPERATION;
            out.writeStringField(
                    "op",
                    unknown
                            ? change.field(layout.size()).asString()
                            : change.kind().name());
            out.writeObjectFieldStart("row");
            Literal[] fields = change.fields(layout.size());
            for (int field = 0; field < fields.length; field++) {
                if (!fields[field].isAbsent()) {
                    out.writeFieldName(layout.names().get(field));
                    writeValue(fields[field], longestValue, out);
                }
            }
            out.writeEndObject();
            out.writeEndObject();
        }
        return text.toString();
    }

    private static void writeValue(Literal value, int longest, JsonGenerator out) throws IOException {
        if (value.isNull()) {
            out.writeNull();
        } else if (value.isBytes()) {
            out.writeString(start(Base64.getEncoder().encodeToString(value.asBytes()), longest));
        } else if (value.isText()
                || value.isNotFinite()
                || (value.length() > 15 && value.asLong() == Literal.NOT_A_LONG)) {
            // MySQL would turn a long JSON number into a double.
            out.writeString(start(value.asString(), longest));
        } else {
            out.writeNumber(value.toString());
        }
    }

    private static String start(String text, int longest) {
        return text.length() <= longest ? text : text.substring(0, longest) + "...";
    }
}
