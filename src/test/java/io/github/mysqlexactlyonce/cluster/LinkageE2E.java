package io.github.mysqlexactlyonce.cluster;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.AccessTarget;
import com.tngtech.archunit.core.domain.AccessTarget.CodeUnitAccessTarget;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Finds what would be a LinkageError on another Flink, also in code that no test runs there. */
@Tag("ci")
class LinkageE2E {
    /** Flink 1.20 declares it, but calls the overload that 2.x kept. */
    private static final String NEVER_CALLED = "createWriter(org.apache.flink.api.connector.sink2.Sink$InitContext)";

    @ParameterizedTest
    @ValueSource(strings = {"1.20.1", "2.0.0", "2.1.0", "2.3.0"})
    void bundleUsesOnlyWhatThisFlinkHasAndImplementsAllItAsks(String flink) throws Exception {
        List<URL> classpath = new ArrayList<>();
        for (Path jar : Jars.embeddedFlink(flink)) {
            classpath.add(jar.toUri().toURL());
        }
        Set<String> missing = new TreeSet<>();
        try (var loader = new URLClassLoader(classpath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            for (JavaClass own : ownClasses()) {
                unimplemented(loader.loadClass(own.getName())).forEach(missing::add);
                for (JavaAccess<?> access : own.getAccessesFromSelf()) {
                    if (!exists(access.getTarget(), loader)) {
                        missing.add(access.getDescription());
                    }
                }
            }
        }
        assertThat(missing)
                .filteredOn(problem -> !problem.contains(NEVER_CALLED))
                .isEmpty();
    }

    private static JavaClasses ownClasses() throws IOException {
        try (var bundle = new JarFile(Jars.BUNDLE.toFile())) {
            JavaClasses classes = new ClassFileImporter()
                    .withImportOption(location -> !location.contains("/shaded/") && !location.contains("/pipeline/"))
                    .importJar(bundle);
            assertThat(classes).isNotEmpty();
            return classes;
        }
    }

    private static Stream<String> unimplemented(Class<?> type) {
        return Stream.of(type.getMethods())
                .filter(method ->
                        Modifier.isAbstract(method.getModifiers()) && !Modifier.isAbstract(type.getModifiers()))
                .map(method -> type.getName() + " lacks " + method);
    }

    private static boolean exists(AccessTarget target, ClassLoader loader) {
        String owner = target.getOwner().getName();
        if (Stream.of("org.apache.flink.", "net.jpountz.", "io.github.").noneMatch(owner::startsWith)) {
            return true;
        }
        try {
            Class<?> type = loader.loadClass(owner);
            if (!(target instanceof CodeUnitAccessTarget)) {
                return withAncestors(type)
                        .flatMap(each -> Stream.of(each.getDeclaredFields()))
                        .anyMatch(field -> field.getName().equals(target.getName()));
            }
            var called = (CodeUnitAccessTarget) target;
            List<String> parameters = called.getRawParameterTypes().stream()
                    .map(JavaClass::getName)
                    .collect(toList());
            if (called.getName().equals("<init>")) {
                return Stream.of(type.getDeclaredConstructors())
                        .anyMatch(constructor ->
                                names(constructor.getParameterTypes()).equals(parameters));
            }
            return withAncestors(type)
                    .flatMap(each -> Stream.of(each.getDeclaredMethods()))
                    .anyMatch(method -> method.getName().equals(called.getName())
                            && names(method.getParameterTypes()).equals(parameters)
                            && method.getReturnType()
                                    .getName()
                                    .equals(called.getRawReturnType().getName()));
        } catch (ClassNotFoundException | NoClassDefFoundError absent) {
            return false;
        }
    }

    private static Stream<Class<?>> withAncestors(Class<?> type) {
        Stream<Class<?>> parents =
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
        return Stream.concat(Stream.of(type, Object.class), parents.flatMap(LinkageE2E::withAncestors));
    }

    private static List<String> names(Class<?>[] types) {
        return Stream.of(types).map(Class::getName).collect(toList());
    }
}
