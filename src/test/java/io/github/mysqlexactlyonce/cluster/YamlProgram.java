package io.github.mysqlexactlyonce.cluster;

import io.github.mysqlexactlyonce.testing.Loopback;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.cdc.common.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs the YAML pipeline that is its first argument with Flink CDC 3.2. The other arguments are Flink's settings. */
final class YamlProgram {
    private static final String CDC = "org.apache.flink.cdc.";

    private YamlProgram() {}

    /** By reflection, since the tests are compiled with a release whose composer is not published. */
    public static void main(String[] arguments) throws Exception {
        Map<String, String> settings = new HashMap<>(Loopback.FLINK_SETTINGS);
        Stream.of(arguments)
                .skip(1)
                .map(setting -> setting.split(": ", 2))
                .forEach(setting -> settings.put(setting[0], setting[1]));

        Object parser = Class.forName(CDC + "cli.parser.YamlPipelineDefinitionParser")
                .getConstructor()
                .newInstance();
        Object definition = parser.getClass()
                .getMethod("parse", String.class, Configuration.class)
                .invoke(parser, arguments[0], new Configuration());
        Object composer = Class.forName(CDC + "composer.flink.FlinkPipelineComposer")
                .getMethod("ofMiniCluster")
                .invoke(null);
        var field = composer.getClass().getDeclaredField("env");
        field.setAccessible(true);
        var env = (StreamExecutionEnvironment) field.get(composer);
        env.configure(org.apache.flink.configuration.Configuration.fromMap(settings));
        composer.getClass().getMethod("compose", definition.getClass()).invoke(composer, definition);
        env.execute();
    }
}
