package io.github.mysqlexactlyonce.mysql.error;

import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.exceptions.UnableToConnectException;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorClassTest {
    @ParameterizedTest
    @CsvSource({
        "1213, 40001, RETRY",
        "1205, HY000, RETRY",
        "1040, 08004, RETRY",
        "1226, 42000, RETRY",
        "1114, HY000, RETRY",
        "0, 08S01, RECONNECT",
        "0, 08007, RECONNECT",
        "1053, 08S01, RECONNECT",
        "1290, HY000, RECONNECT",
        "4031, HY000, RECONNECT",
        "1054, 42S22, SCHEMA_CHANGED",
        "1146, 42S02, SCHEMA_CHANGED",
        "1364, HY000, SCHEMA_CHANGED",
        "1048, 23000, BAD_ROW",
        "1062, 23000, BAD_ROW",
        "1242, 21000, BAD_ROW",
        "1406, 22001, BAD_ROW",
        "1644, 45000, BAD_ROW",
        "3819, HY000, BAD_ROW",
        "1001, 45000, BAD_ROW",
        "1213, 45000, BAD_ROW",
        "1290, 45000, BAD_ROW",
        "1054, U0001, BAD_ROW",
        "1205, 23000, BAD_ROW",
        "2003, HY000, RECONNECT",
        "3989, HY000, RETRY",
        "1927, 70100, RECONNECT",
        "1969, 70100, RETRY",
        "4025, 23000, BAD_ROW",
        "4094, HY000, RECONNECT",
        "9002, HY000, RECONNECT",
        "9006, Y0000, FATAL",
        "1045, 28000, FATAL",
        "1049, 42000, FATAL",
        "1064, 42000, FATAL",
        "1142, 42000, FATAL",
        "1862, HY000, FATAL",
        "0, , FATAL"
    })
    void sortsByCodeAndState(int code, String state, ErrorClass expected) {
        assertThat(ErrorClass.of(new SQLException("", state, code))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "1030, Got error 153 - No savepoint with that name, RETRY",
        "1180, Got error 149 - Lock deadlock during COMMIT, RETRY",
        "1030, Got error 28 - No space left on device, FATAL",
        "1180, Error (provider status: Not connected to Primary Component), RECONNECT",
        "1105, Maximum writeset size exceeded, FATAL",
        "3231, The size of writeset data exceeds a limit, FATAL",
        "9005, connection is locked to a hostgroup, FATAL"
    })
    void whatAGroupOrProxySaysIsNoFaultOfARow(int code, String message, ErrorClass expected) {
        var error = new MySqlException(new SQLException(message, "HY000", code));

        assertThat(error.errorClass()).isEqualTo(expected);
        assertThat(error.mayBeCausedByARow()).isFalse();
    }

    @Test
    void anUntrustedCertificateIsNoPassingNetworkFault() {
        var error = new SQLException("", "08S01", new IOException(new CertificateException()));

        assertThat(ErrorClass.of(error)).isEqualTo(ErrorClass.FATAL);
    }

    @Test
    void aServerThatGreetsWithItsShutdownMayComeBack() {
        var error = new SQLException("", "08001", 1053, new UnableToConnectException(""));

        assertThat(ErrorClass.of(error)).isEqualTo(ErrorClass.RECONNECT);
    }

    @Test
    void aPoolWithNoFreeConnectionIsAskedAgain() {
        assertThat(ErrorClass.of(new SQLTransientConnectionException())).isEqualTo(ErrorClass.RETRY);
    }
}
