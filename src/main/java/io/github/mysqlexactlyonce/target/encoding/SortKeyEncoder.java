package io.github.mysqlexactlyonce.target.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.change.RowLayout.FieldType;
import io.github.mysqlexactlyonce.mysql.schema.Column;
import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import io.github.mysqlexactlyonce.mysql.schema.UniqueKey;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import io.github.mysqlexactlyonce.mysql.sql.Collations;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.mysql.sql.TimestampSql;
import java.io.IOException;
import java.math.BigDecimal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Makes a change's sort key from its key. Two keys get the same one exactly if MySQL holds them equal: that is how a
 * retraction finds its key's next row. Sorting like MySQL's index only makes things faster.
 */
final class SortKeyEncoder {
    private static final int MOST_BYTES = 512;

    /** Longer than any index takes, so that the server need not be asked. */
    private static final int LONGEST_KEY = 16 << 10;

    private static final byte[] NONE = {};
    private static final byte[] SPACE = {' '};
    private static final byte[] ZERO = {0};
    private static final Pattern PLAIN_DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d(\\.\\d*)?)?");
    private static final Pattern PLAIN_TIME = Pattern.compile("\\d\\d:\\d\\d:\\d\\d(\\.\\d*)?");

    enum Outcome {
        /** No other spelling of the key has this sort key. */
        ONLY_SPELLING,
        DONE,
        /** The sort key is not to be used: encode it again after {@link #askServer()}. */
        AWAITS_SERVER;

        Outcome and(Outcome other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }

    private interface Part {
        Outcome append(Literal value, ByteBuilder out) throws IOException;
    }

    private final Inspector inspector;
    private final int[] fields;
    private final Part[] parts;
    private final int[] lengths;
    private final List<ServerAnswers> questions = new ArrayList<>();
    private final StringJoiner scheme = new StringJoiner(" ");

    SortKeyEncoder(Binding binding, Inspector inspector) throws IOException {
        this.inspector = inspector;
        fields = sortFields(binding).stream().mapToInt(Integer::intValue).toArray();
        parts = new Part[fields.length];
        lengths = new int[fields.length];
        for (int i = 0; i < fields.length; i++) {
            scheme.add(Sql.name(binding.layout().names().get(fields[i])));
            parts[i] = part(binding.form(fields[i]), binding.layout().type(fields[i]));
        }
    }

    /** False for rows without a key whose place in the table only MySQL knows. */
    boolean sorts() {
        return fields.length > 0;
    }

    /** Names all that the bytes of a sort key depend on. */
    String scheme() {
        return scheme.toString();
    }

    Outcome encode(IntFunction<Literal> row, ByteBuilder out) throws IOException {
        Outcome outcome = Outcome.ONLY_SPELLING;
        out.truncate(0);
        for (int i = 0; i < fields.length; i++) {
            if (i > 0) {
                // So that 'a' sorts before 'ab' whatever follows.
                out.appendByte(0);
            }
            int start = out.length();
            Literal value = row.apply(fields[i]);
            if (value.isNull()) {
                out.append(ServerAnswers.unlikeAnyOther(""));
            } else {
                outcome = outcome.and(parts[i].append(value, out));
            }
            lengths[i] = out.length() - start;
        }
        // A part may itself hold zero bytes.
        for (int i = 0; i < fields.length - 1; i++) {
            out.appendByte(lengths[i] >> 8).appendByte(lengths[i]);
        }
        if (out.length() > MOST_BYTES) {
            byte[] digest = sha256(out.toByteArray());
            out.truncate(MOST_BYTES);
            out.append(digest);
        }
        return outcome;
    }

    /** Gets what all keys so far have waited for. */
    void askServer() throws IOException {
        inspector.ask(session -> {
            for (ServerAnswers answers : questions) {
                answers.fetch(session);
            }
            return true;
        });
    }

    void forgetAnswersIfFull() {
        questions.forEach(ServerAnswers::forgetIfFull);
    }

    private static Set<Integer> sortFields(Binding binding) {
        List<Integer> key = binding.layout().key();
        Optional<UniqueKey> index = key.isEmpty() ? binding.table().primaryKey() : binding.keyIndex();
        Set<Integer> fields = new LinkedHashSet<>();
        for (String column : index.map(UniqueKey::columns).orElse(List.of())) {
            Optional<Integer> field = binding.fieldOf(column);
            if (field.isEmpty()) {
                return Set.of();
            }
            fields.add(field.get());
        }
        fields.addAll(key);
        return fields;
    }

    private Part part(StoredForm form, FieldType type) throws IOException {
        Column column = form.column();
        TypeFamily family = column.family();
        if (family.isNumeric()) {
            scheme.add(family.isFloating() ? column.columnType() : "scale " + column.scale());
            return (value, out) -> number(form, value, out);
        }
        if (family.hasDate() || family == TypeFamily.TIME) {
            scheme.add(family == TypeFamily.TIMESTAMP && type == FieldType.INSTANT ? "instant" : "clock");
            return time(form, type);
        }
        scheme.add(column.collation().orElse("binary")
                + (family == TypeFamily.SET ? " " + column.columnType() : form.dropsPadding() ? " trimmed" : ""));
        return family.isCharacter() ? text(form, type) : bytes(form.dropsPadding() ? ZERO : NONE);
    }

    private Part text(StoredForm form, FieldType type) throws IOException {
        String collation = form.column().collation().orElseThrow();
        boolean ignoresSpaces = Collations.ignoresTrailingSpaces(collation);
        boolean trims = ignoresSpaces || form.dropsPadding();
        if (Collations.comparesUtf8Bytes(collation) && form.column().family() != TypeFamily.SET) {
            return bytes(trims ? SPACE : NONE);
        }
        CollationWeights weights = new CollationWeights(form, inspector);
        boolean byCharacter = Collations.weighsByCharacter(collation) && type != FieldType.BYTES;
        ServerAnswers answers = question(
                value -> Collations.weightOf((trims ? "RTRIM(" : "(") + form.converted(value) + ")", collation));
        return (value, out) -> {
            int start = out.length();
            Outcome outcome = Outcome.DONE;
            if (byCharacter && !form.isListOfMembers(value)) {
                weights.append(trims ? withoutTrailing(value.asString(), ' ') : value.asString(), out);
            } else {
                outcome = appendAnswer(answers, form, value, out::append);
            }
            stripTrailing(ignoresSpaces ? weights.ofSpace() : NONE, start, out);
            return outcome;
        };
    }

    private Part time(StoredForm form, FieldType type) {
        boolean isTime = form.column().family() == TypeFamily.TIME;
        ServerAnswers answers =
                question(value -> "CAST(CAST(" + value + (isTime ? " AS TIME" : " AS DATETIME") + "(6)) AS BINARY)");
        return (value, out) -> {
            String text = value.asString();
            if (type == FieldType.TEXT
                    && !(isTime ? PLAIN_TIME : PLAIN_DATE).matcher(text).matches()) {
                return appendAnswer(answers, form, value, answer -> appendTime(new String(answer, UTF_8), out));
            }
            appendTime(text, out);
            return Outcome.DONE;
        };
    }

    /** Leaves out what does not change the value: UTC's offset, zeros at the end of a fraction, and midnight. */
    private static void appendTime(String text, ByteBuilder out) {
        String time =
                text.endsWith(TimestampSql.UTC) ? text.substring(0, text.length() - TimestampSql.UTC.length()) : text;
        time = time.indexOf('.') < 0 ? time : withoutTrailing(withoutTrailing(time, '0'), '.');
        out.append(time.endsWith(" 00:00:00") ? time.substring(0, time.length() - 9) : time);
    }

    private static Part bytes(byte[] padding) {
        return (value, out) -> {
            int start = out.length();
            stripTrailing(padding, start, out.append(value.asBytes()));
            return Outcome.DONE;
        };
    }

    /** Eight bytes in the order of the numbers, and the digits where those bytes do not tell numbers apart. */
    private static Outcome number(StoredForm form, Literal value, ByteBuilder out) {
        Column column = form.column();
        long whole = column.scale() == 0 && !column.family().isFloating() ? value.asLong() : Literal.NOT_A_LONG;
        if (whole != Literal.NOT_A_LONG) {
            out.appendBits(whole ^ Long.MIN_VALUE);
            return Outcome.ONLY_SPELLING;
        }
        Optional<BigDecimal> number = form.number(value);
        if (number.isEmpty()) {
            out.append(ServerAnswers.unlikeAnyOther(value.asString()));
            return Outcome.DONE;
        }
        BigDecimal scaled = number.get().movePointRight(Math.max(0, column.scale()));
        boolean fitsLong =
                !column.family().isFloating() && scaled.compareTo(BigDecimal.valueOf(scaled.longValue())) == 0;
        // Beyond a long, the bits of a double keep the order.
        out.appendBits(
                (fitsLong ? scaled.longValue() : Double.doubleToLongBits(scaled.doubleValue())) ^ Long.MIN_VALUE);
        if (!fitsLong) {
            out.append(scaled.stripTrailingZeros().toString());
        }
        return Outcome.DONE;
    }

    private ServerAnswers question(UnaryOperator<String> expression) {
        ServerAnswers answers = new ServerAnswers(expression);
        questions.add(answers);
        return answers;
    }

    private static Outcome appendAnswer(ServerAnswers answers, StoredForm form, Literal value, Consumer<byte[]> out) {
        ByteBuilder rendered = new ByteBuilder();
        form.appendSettled(value, rendered);
        byte[] answer = value.length() > LONGEST_KEY ? value.asBytes() : answers.get(rendered.toString());
        if (answer == null) {
            return Outcome.AWAITS_SERVER;
        }
        out.accept(answer);
        return Outcome.DONE;
    }

    private static String withoutTrailing(String text, char padding) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == padding) {
            end--;
        }
        return text.substring(0, end);
    }

    private static void stripTrailing(byte[] padding, int start, ByteBuilder out) {
        while (padding.length > 0
                && out.length() - start >= padding.length
                && Arrays.equals(
                        out.array(), out.length() - padding.length, out.length(), padding, 0, padding.length)) {
            out.truncate(out.length() - padding.length);
        }
    }

    private static byte[] sha256(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256.", e);
        }
    }
}
