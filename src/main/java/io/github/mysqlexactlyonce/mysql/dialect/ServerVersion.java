package io.github.mysqlexactlyonce.mysql.dialect;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/** What a server says that it is. Its handshake is no guide, since a proxy announces a version of its own. */
@Internal
public final class ServerVersion {
    /** Only MariaDB runs the comment, whatever version it has been told to give. */
    private static final String QUERY = "SELECT VERSION(), @@version_comment, FALSE /*M! OR TRUE */ LIMIT 1";

    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\.(\\d{1,4})");

    /** Products that speak MySQL's protocol but have transactions of their own, by what they call themselves. */
    private static final Pattern OTHER_PRODUCTS = Pattern.compile(
            "(?i)TiDB|Vitess|PlanetScale|OceanBase|Doris|SelectDB|StarRocks|SingleStore|MemSQL|PolarDB-X|TDDL|"
                    + "ShardingSphere|Mycat|ClickHouse|Databend|MatrixOne|Dolt|Xpand|Clustrix|Manticore");

    private final String version;
    private final String comment;
    private final boolean isMariaDb;

    ServerVersion(String version, String comment, boolean isMariaDb) {
        this.version = version;
        this.comment = comment;
        this.isMariaDb = isMariaDb;
    }

    /** Fails for a release of MySQL or MariaDB that is too old. */
    public static ServerVersion ask(Statement statement) throws SQLException {
        try (ResultSet row = statement.executeQuery(QUERY)) {
            row.next();
            ServerVersion server =
                    new ServerVersion(row.getString(1), Objects.toString(row.getString(2), ""), row.getBoolean(3));
            if (!server.isSupported()) {
                throw new SQLException("the server is " + server + ", but this connector needs MySQL 5.7, MySQL 8.0.19"
                        + " or later, or MariaDB 10.6 or later");
            }
            return server;
        }
    }

    public Dialect dialect() {
        return isMariaDb ? Dialect.MARIADB : isAtLeast(8, 0, 19) ? Dialect.MYSQL_8 : Dialect.MYSQL_5_7;
    }

    /** The name of the product, if it is neither MySQL nor MariaDB. */
    public Optional<String> otherProduct() {
        return OTHER_PRODUCTS
                .matcher(version + " " + comment)
                .results()
                .map(MatchResult::group)
                .findFirst();
    }

    boolean isSupported() {
        if (otherProduct().isPresent()) {
            // Its version is made up.
            return true;
        }
        if (isMariaDb) {
            return isAtLeast(10, 6, 0) || !version.contains("MariaDB");
        }
        return isAtLeast(8, 0, 19) || (isAtLeast(5, 7, 9) && !isAtLeast(8, 0, 0));
    }

    private boolean isAtLeast(int... release) {
        Matcher numbers = NUMBERS.matcher(version);
        return numbers.lookingAt()
                && Arrays.compare(
                                IntStream.rangeClosed(1, 3)
                                        .map(part -> Integer.parseInt(numbers.group(part)))
                                        .toArray(),
                                release)
                        >= 0;
    }

    @Override
    public String toString() {
        return otherProduct().orElse(isMariaDb ? "MariaDB" : "MySQL") + " (version " + version + ")";
    }
}
