package io.github.mysqlexactlyonce.catalog;

import io.github.mysqlexactlyonce.change.DeclaredColumn;
import io.github.mysqlexactlyonce.change.TableChange;
import io.github.mysqlexactlyonce.mysql.Access;
import io.github.mysqlexactlyonce.mysql.schema.DefinitionReader;
import io.github.mysqlexactlyonce.mysql.schema.TableDefinition;
import io.github.mysqlexactlyonce.mysql.schema.TableName;
import io.github.mysqlexactlyonce.mysql.sql.Sql;
import io.github.mysqlexactlyonce.table.CatalogClient;
import io.github.mysqlexactlyonce.table.CatalogLogin;
import io.github.mysqlexactlyonce.table.ConnectorOptions;
import io.github.mysqlexactlyonce.target.encoding.ColumnMapping;
import io.github.mysqlexactlyonce.target.evolve.NewTable;
import io.github.mysqlexactlyonce.types.FlinkTypes;
import io.github.mysqlexactlyonce.types.MySqlTypes;
import io.github.mysqlexactlyonce.types.ValueKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;

/** Turns a table that is declared in Flink into one to create in MySQL. It refuses what MySQL could not keep. */
final class DeclaredTables {
    private DeclaredTables() {}

    static NewTable toCreate(TableName name, ResolvedCatalogTable table) {
        ResolvedSchema schema = table.getResolvedSchema();
        Optional<CatalogLogin> login = CatalogLogin.behind(table.getOptions());
        require(
                name,
                table.getOptions().isEmpty() || login.isPresent(),
                "keeps no options. Leave out WITH, or add EXCLUDING OPTIONS to LIKE, and give options as a hint in each statement");
        require(
                name,
                schema.getColumns().stream().allMatch(column -> column.isPhysical())
                        && schema.getWatermarkSpecs().isEmpty(),
                "keeps no computed column, metadata column or watermark. Leave them out");
        require(
                name,
                !table.isPartitioned() && table.getDistribution().isEmpty(),
                "keeps no PARTITIONED BY or DISTRIBUTED BY. Leave them out");

        List<String> key =
                schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
        List<DeclaredColumn> columns = new ArrayList<>();
        schema.getColumns().forEach(column -> {
            LogicalType type = column.getDataType().getLogicalType();
            // The catalog would show a JSON column as STRING, and an interval as a number.
            require(
                    name,
                    ValueKind.of(type).isComparable() && !type.is(LogicalTypeFamily.INTERVAL),
                    "has no type that gives back the column " + Sql.name(column.getName()) + " "
                            + type.asSummaryString() + ". Make it STRING, as JSON_STRING or CAST does");
            columns.add(new DeclaredColumn(
                    column.getName(), storable(type), null, column.getComment().orElse("")));
        });
        NewTable declared = NewTable.of(
                name,
                TableChange.createTable(columns, key, Objects.toString(table.getComment(), "")),
                ColumnMapping.NONE);
        return login.map(its -> declared.like(
                        original(its, table.getOptions()), its.connection().tinyInt1IsBoolean()))
                .orElse(declared)
                .keepingKeysText();
    }

    /** The type of an empty literal cannot be declared, and the catalog would show a finer TIME than Flink holds as STRING. */
    private static LogicalType storable(LogicalType type) {
        if (MySqlTypes.length(type) == 0) {
            return MySqlTypes.isBytes(type)
                    ? new VarBinaryType(type.isNullable(), 1)
                    : new VarCharType(type.isNullable(), 1);
        }
        return type instanceof TimeType
                ? new TimeType(
                        type.isNullable(), Math.min(((TimeType) type).getPrecision(), FlinkTypes.FLINK_TIME_DIGITS))
                : type;
    }

    /** The table that LIKE took the options from. It knows the lengths, which its Flink types leave out. */
    private static TableDefinition original(CatalogLogin login, Map<String, String> options) {
        String option = ConnectorOptions.TABLE_NAME.key();
        try (CatalogClient client = new CatalogClient(login.connection(), Access.READ)) {
            TableName name = TableName.parse(
                    option, options.getOrDefault(option, ""), login.connection().database());
            return client.ask(session -> DefinitionReader.require(session, name));
        } catch (IOException | IllegalArgumentException e) {
            throw CatalogClient.cannot("read the table in LIKE", e);
        }
    }

    private static void require(TableName name, boolean holds, String otherwise) {
        if (!holds) {
            throw new CatalogException("Cannot create the table " + name + " in MySQL, which " + otherwise
                    + ". For a table of Flink's own, add TEMPORARY or use another catalog.");
        }
    }
}
