package io.github.mysqlexactlyonce.source.filter;

import io.github.mysqlexactlyonce.types.ValueKind;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Picks out the conditions that MySQL can be made to answer exactly as Flink would. */
@Internal
public final class FilterTranslator {
    private static final Map<FunctionDefinition, Operator> OPERATORS = Map.of(
            BuiltInFunctionDefinitions.EQUALS, Operator.EQUAL,
            BuiltInFunctionDefinitions.NOT_EQUALS, Operator.NOT_EQUAL,
            BuiltInFunctionDefinitions.LESS_THAN, Operator.LESS,
            BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL, Operator.AT_MOST,
            BuiltInFunctionDefinitions.GREATER_THAN, Operator.GREATER,
            BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL, Operator.AT_LEAST);

    private static final int MYSQL_SECOND_DIGITS = 6;
    private static final int MYSQL_DECIMAL_SCALE = 30;

    /** Up to here every way of turning a decimal into a double gives the same one. */
    private static final int DOUBLE_DIGITS = 15;

    private final RowType columns;

    /** {@code columns} are the table's physical ones. */
    public FilterTranslator(RowType columns) {
        this.columns = columns;
    }

    public Optional<Filter> translate(ResolvedExpression condition) {
        return translate(condition, false);
    }

    private Optional<Filter> translate(ResolvedExpression condition, boolean negated) {
        if (condition instanceof FieldReferenceExpression) {
            return field(condition).map(name -> comparison(name, Operator.EQUAL, !negated));
        }
        if (condition instanceof ValueLiteralExpression) {
            boolean holds = ((ValueLiteralExpression) condition)
                    .getValueAs(Boolean.class)
                    .equals(Optional.of(!negated));
            return Optional.of(Filter.junction(holds, List.of()));
        }
        if (!(condition instanceof CallExpression)) {
            return Optional.empty();
        }
        FunctionDefinition function = ((CallExpression) condition).getFunctionDefinition();
        List<ResolvedExpression> arguments = condition.getResolvedChildren();
        Operator operator = OPERATORS.get(function);
        if (operator != null) {
            Operator wanted = negated ? operator.negated() : operator;
            return comparison(arguments.get(0), wanted, arguments.get(1))
                    .or(() -> comparison(arguments.get(1), wanted.mirrored(), arguments.get(0)));
        }
        if (function.equals(BuiltInFunctionDefinitions.NOT)) {
            return translate(arguments.get(0), !negated);
        }
        if (function.equals(BuiltInFunctionDefinitions.AND) || function.equals(BuiltInFunctionDefinitions.OR)) {
            return junction(condition, function, negated);
        }
        if (function.equals(BuiltInFunctionDefinitions.IS_NULL)
                || function.equals(BuiltInFunctionDefinitions.IS_NOT_NULL)) {
            boolean wantsNull = function.equals(BuiltInFunctionDefinitions.IS_NULL) != negated;
            return field(arguments.get(0))
                    .map(name -> Filter.on(name, wantsNull ? Comparisons::isNull : Comparisons::isNotNull));
        }
        if (function.equals(BuiltInFunctionDefinitions.LIKE) && arguments.size() == 2) {
            return like(arguments.get(0), arguments.get(1), negated);
        }
        return Optional.empty();
    }

    /** Flattens without recursion, since a long IN list arrives as a deep chain of ORs. */
    private Optional<Filter> junction(ResolvedExpression root, FunctionDefinition function, boolean negated) {
        List<Filter> parts = new ArrayList<>();
        Deque<ResolvedExpression> open = new ArrayDeque<>(List.of(root));
        while (!open.isEmpty()) {
            ResolvedExpression next = open.pop();
            if (next instanceof CallExpression
                    && ((CallExpression) next).getFunctionDefinition().equals(function)) {
                next.getResolvedChildren().forEach(open::push);
            } else {
                Optional<Filter> part = translate(next, negated);
                if (part.isEmpty()) {
                    return part;
                }
                parts.add(part.get());
            }
        }
        boolean needsAll = function.equals(BuiltInFunctionDefinitions.AND) != negated;
        return Optional.of(Filter.junction(needsAll, parts));
    }

    /** Flink's releases differ on a backslash, and on bytes _ would match only part of a character. */
    private Optional<Filter> like(ResolvedExpression text, ResolvedExpression pattern, boolean negated) {
        return field(text)
                .flatMap(name -> value(pattern, type(name))
                        .filter(String.class::isInstance)
                        .map(String.class::cast)
                        .filter(typed -> !typed.contains("_") && !typed.contains("\\"))
                        .map(typed -> Filter.on(name, comparisons -> comparisons.like(typed, negated))));
    }

    private Optional<Filter> comparison(ResolvedExpression left, Operator operator, ResolvedExpression right) {

        return field(left)
                .filter(name -> !operator.isOrdering() || isOrderedAlike(ValueKind.of(type(name))))
                .flatMap(name -> value(right, type(name))
                        .filter(Comparisons::hasLiteral)
                        .map(value -> comparison(name, operator, value)));
    }

    private static Filter comparison(String field, Operator operator, Object value) {
        return Filter.on(field, comparisons -> comparisons.compare(operator, value));
    }

    private static boolean isOrderedAlike(ValueKind kind) {
        return kind != ValueKind.BOOLEAN && kind != ValueKind.BYTES;
    }

    private Optional<String> field(ResolvedExpression expression) {
        if (!(expression instanceof FieldReferenceExpression)) {
            return Optional.empty();
        }
        return Optional.of(((FieldReferenceExpression) expression).getName())
                .filter(name -> columns.getFieldIndex(name) >= 0 && isHeldByMySql(type(name)));
    }

    private static boolean isHeldByMySql(LogicalType type) {
        if (type.is(LogicalTypeFamily.TIMESTAMP)) {
            return LogicalTypeChecks.getPrecision(type) <= MYSQL_SECOND_DIGITS;
        }
        if (type.is(LogicalTypeFamily.EXACT_NUMERIC)) {
            return LogicalTypeChecks.getScale(type) <= MYSQL_DECIMAL_SCALE;
        }
        return ValueKind.of(type).isComparable() && !type.is(LogicalTypeFamily.INTERVAL);
    }

    private LogicalType type(String field) {
        return columns.getTypeAt(columns.getFieldIndex(field));
    }

    /** The literal in the form of {@link ValueKind#comparable}, unless Flink would have to cast one of the sides. */
    private static Optional<?> value(ResolvedExpression expression, LogicalType fieldType) {
        if (!(expression instanceof ValueLiteralExpression)) {
            return Optional.empty();
        }
        ValueLiteralExpression literal = (ValueLiteralExpression) expression;
        ValueKind kind = ValueKind.of(literal.getOutputDataType().getLogicalType());
        if (kind == ValueKind.EXACT && ValueKind.of(fieldType) == ValueKind.DOUBLE) {
            return literal.getValueAs(BigDecimal.class)
                    .filter(number -> number.precision() <= DOUBLE_DIGITS && number.scale() <= DOUBLE_DIGITS)
                    .map(BigDecimal::doubleValue)
                    .filter(FilterTranslator::isNotZero);
        }
        if (kind != ValueKind.of(fieldType)) {
            return Optional.empty();
        }
        switch (kind) {
            case EXACT:
                return literal.getValueAs(BigDecimal.class).filter(number -> number.scale() <= MYSQL_DECIMAL_SCALE);
            case FLOAT:
                return literal.getValueAs(Float.class).map(Float::doubleValue).filter(FilterTranslator::isNotZero);
            case DOUBLE:
                return literal.getValueAs(Double.class).filter(FilterTranslator::isNotZero);
            default:
                // Flink's own Java class for the type is the comparable one.
                return literal.getValueAs(fieldType.getDefaultConversion());
        }
    }

    /** Some of Flink's comparisons tell -0.0 from 0.0. */
    private static boolean isNotZero(double number) {
        return number != 0;
    }
}
