package io.github.mysqlexactlyonce.types;

import org.apache.flink.annotation.Internal;

/** The ways in which a value can fail to fit a column, or the Flink type that it is read as. */
@Internal
public enum Misfit {
    NULL("the column needs a value", "Make the column nullable, supply a value in the query"),
    NOT_FINITE("MySQL has no such number", "Replace the value in the query"),
    NOT_A_NUMBER("it is not a number", "Change the column's type, convert the value in the query"),
    NOT_A_DATE("a number stands for a date only as YYYYMMDD or YYYYMMDDhhmmss", "Convert the value in the query"),
    NOT_A_MEMBER("it is not one of the column's members", "Add the member, replace the value in the query"),
    NOT_IN_CHARACTER_SET("the character set utf8mb3 lacks one of its characters", "Convert the column to utf8mb4"),
    OUT_OF_RANGE("it is out of range", "Widen the column, filter in the query"),
    DIGITS_LOST("digits would be lost", "Widen the column, round in the query"),
    TIME_LOST("the time of day would be lost", "Make the column a DATETIME, cast to DATE in the query"),
    DATE_LOST("the date would be lost", "Make the column a DATETIME, cast to TIME in the query"),
    TOO_LONG("it is too long", "Widen the column, shorten the value in the query");

    private final String reason;
    private final String remedy;

    Misfit(String reason, String remedy) {
        this.reason = reason;
        this.remedy = remedy;
    }

    public String reason() {
        return reason;
    }

    public String remedy() {
        return remedy;
    }
}
