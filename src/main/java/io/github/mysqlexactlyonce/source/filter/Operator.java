package io.github.mysqlexactlyonce.source.filter;

import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/** A comparison of a field, on the left, with a value. Each is known by the outcomes for which it holds. */
@Internal
public enum Operator {
    EQUAL("=", false, true, false),
    NOT_EQUAL("<>", true, false, true),
    LESS("<", true, false, false),
    AT_MOST("<=", true, true, false),
    GREATER(">", false, false, true),
    AT_LEAST(">=", false, true, true);

    private final String symbol;
    private final boolean ifLess;
    private final boolean ifEqual;
    private final boolean ifGreater;

    Operator(String symbol, boolean ifLess, boolean ifEqual, boolean ifGreater) {
        this.symbol = symbol;
        this.ifLess = ifLess;
        this.ifEqual = ifEqual;
        this.ifGreater = ifGreater;
    }

    public static Operator of(String symbol) {
        return find(operator -> operator.symbol.equals(symbol));
    }

    public String apply(String left, String right) {
        return left + " " + symbol + " " + right;
    }

    /** For the outcome of a {@code compareTo}. */
    boolean holdsFor(int order) {
        return order < 0 ? ifLess : order == 0 ? ifEqual : ifGreater;
    }

    boolean boundsBelow() {
        return !ifLess;
    }

    boolean boundsAbove() {
        return !ifGreater;
    }

    boolean isOrdering() {
        return ifLess != ifGreater;
    }

    /** The same comparison with its two sides exchanged. */
    Operator mirrored() {
        return find(other -> other.ifLess == ifGreater && other.ifEqual == ifEqual && other.ifGreater == ifLess);
    }

    Operator negated() {
        return find(other -> other.ifLess != ifLess && other.ifEqual != ifEqual && other.ifGreater != ifGreater);
    }

    private static Operator find(Predicate<Operator> wanted) {
        return Stream.of(values()).filter(wanted).findFirst().orElseThrow();
    }
}
