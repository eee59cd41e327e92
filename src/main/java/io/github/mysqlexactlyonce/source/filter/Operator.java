package io.github.mysqlexactlyonce.source.filter;

import java.util.stream.Stream;

/** A comparison of a field, on the left, with a value. */
public enum Operator {
    EQUAL("="),
    NOT_EQUAL("<>"),
    LESS("<"),
    AT_MOST("<="),
    GREATER(">"),
    AT_LEAST(">=");

    private final String symbol;

    Operator(String symbol) {
        this.symbol = symbol;
    }

    public static Operator of(String symbol) {
        return Stream.of(values())
                .filter(operator -> operator.symbol.equals(symbol))
                .findFirst()
                .orElseThrow();
    }

    public String apply(String left, String right) {
        return left + " " + symbol + " " + right;
    }

    boolean isOrdering() {
        return this != EQUAL && this != NOT_EQUAL;
    }

    boolean boundsBelow() {
        return this == EQUAL || this == GREATER || this == AT_LEAST;
    }

    boolean boundsAbove() {
        return this == EQUAL || this == LESS || this == AT_MOST;
    }

    /** The same comparison with its two sides exchanged. */
    Operator mirrored() {
        switch (this) {
            case LESS:
                return GREATER;
            case AT_MOST:
                return AT_LEAST;
            case GREATER:
                return LESS;
            case AT_LEAST:
                return AT_MOST;
            default:
                return this;
        }
    }

    Operator negated() {
        switch (this) {
            case EQUAL:
                return NOT_EQUAL;
            case NOT_EQUAL:
                return EQUAL;
            case LESS:
                return AT_LEAST;
            case AT_MOST:
                return GREATER;
            case GREATER:
                return AT_MOST;
            default:
                return LESS;
        }
    }
}
