package io.github.mysqlexactlyonce.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.util.TimeUtils;
import org.junit.jupiter.api.Test;

/** Holds docs/options.md against the code. */
class OptionsPageTest {
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `([a-z.-]+)` \\|([^|]*)\\|");

    @Test
    void listsEveryOptionWithItsDefault() throws IOException {
        Map<String, String> documented = new TreeMap<>();
        Matcher row = ROW.matcher(Files.readString(Path.of("docs/options.md")));
        while (row.find()) {
            // Only what is written as code is a value; the rest describes what happens without one.
            documented.put(
                    row.group(1),
                    row.group(2).strip().matches("`[^`]*`")
                            ? row.group(2).strip().replace("`", "")
                            : "");
        }

        MySqlTableFactory factory = new MySqlTableFactory();
        Map<String, String> accepted = Stream.concat(
                        factory.requiredOptions().stream(), factory.optionalOptions().stream())
                .filter(option -> !option.key().equals(CatalogLogin.OPTION.key()))
                .collect(Collectors.toMap(ConfigOption::key, OptionsPageTest::defaultOf));
        // Unset, lookups retry by time rather than by count.
        accepted.put("lookup.max-retries", "");

        assertThat(documented).containsExactlyInAnyOrderEntriesOf(accepted);
    }

    private static String defaultOf(ConfigOption<?> option) {
        Object value = option.defaultValue();
        return value instanceof Duration
                ? TimeUtils.formatWithHighestUnit((Duration) value)
                : Objects.toString(value, "");
    }
}
