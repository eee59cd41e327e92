package io.github.mysqlexactlyonce.types;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.mysqlexactlyonce.mysql.schema.TypeFamily;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;

/** Holds docs/types.md against the table of types. */
class TypesPageTest {
    private static final Pattern CODE = Pattern.compile("`([^`]+)`");
    private static final Map<String, Predicate<TypeFamily>> WORDS = Map.of(
            "numbers",
            TypeFamily::isNumeric,
            "dates",
            TypeFamily::hasDate,
            "strings",
            Set.of(TypeFamily.TEXT, TypeFamily.BINARY)::contains,
            "geometries",
            TypeFamily.OPAQUE::equals);

    @Test
    void listsWhatEachTypeWritesReadsAndCreates() throws IOException {
        Set<ValueKind> listed = new HashSet<>(Set.of(ValueKind.UNSUPPORTED));
        for (String[] cells : rows()) {
            for (String name : CODE.matcher(cells[1])
                    .results()
                    .map(match -> match.group(1))
                    .collect(toList())) {
                LogicalType type = LogicalTypeParser.parse(name, getClass().getClassLoader());
                ValueKind kind = ValueKind.of(type);
                listed.add(kind);
                assertThat(families(kind::writes)).as(name + " writes").isEqualTo(families(cells[2]));
                assertThat(families(family -> kind.reads(family) && !kind.writes(family)))
                        .as(name + " only reads")
                        .isEqualTo(families(cells[3]));
                assertThat(MySqlTypes.of(type, 1).replaceFirst("\\(.*", ""))
                        .isEqualTo(cells[4].replace("the same", name)
                                .replace("`", "")
                                .strip());
                assertThat(kind.writes(kind.own())).isTrue();
            }
        }
        assertThat(listed).containsExactlyInAnyOrder(ValueKind.values());
    }

    private static List<String[]> rows() throws IOException {
        return Files.readAllLines(Path.of("docs/types.md")).stream()
                .dropWhile(line -> !line.startsWith("|---"))
                .skip(1)
                .takeWhile(line -> line.startsWith("|"))
                .map(line -> line.split("\\|", -1))
                .collect(toList());
    }

    private static Set<TypeFamily> families(String cell) {
        List<String> entries = List.of(cell.strip().split(", "));
        return families(family -> entries.stream()
                .anyMatch(entry -> entry.equals("`" + family + "`")
                        || WORDS.getOrDefault(entry, any -> false).test(family)));
    }

    private static Set<TypeFamily> families(Predicate<TypeFamily> chosen) {
        return Stream.of(TypeFamily.values()).filter(chosen).collect(toSet());
    }
}
