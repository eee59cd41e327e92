package io.github.mysqlexactlyonce;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class ArchitectureTest {
    private static final String ROOT = "io.github.mysqlexactlyonce";

    /** Each package may use only those after it. */
    private static final List<String> ORDER = List.of(
            "pipeline",
            "catalog",
            "table",
            "sink",
            "source",
            "target",
            "protocol",
            "ledger",
            "journal",
            "types",
            "change",
            "mysql",
            "version1");

    private static final JavaClasses CONNECTOR = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(ROOT);

    @Test
    void everyPackageHasAPlaceInTheOrder() {
        classes()
                .that()
                .doNotHaveSimpleName("package-info")
                .should()
                .resideInAnyPackage(packages(ORDER.stream()))
                .check(CONNECTOR);
    }

    @ParameterizedTest
    @FieldSource("ORDER")
    void aPackageUsesNoneBeforeIt(String name) {
        forbid(name, packages(ORDER.stream().limit(ORDER.indexOf(name))));
    }

    @Test
    void theSinkDoesNotUseTheSourceEither() {
        forbid("sink", packages(Stream.of("source")));
    }

    /** The operators read SinkOptions, which as API must stay in the package above them. */
    @Test
    void thePackagesFormNoCycle() {
        slices().matching(ROOT + ".(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(DescribedPredicate.alwaysTrue(), JavaClass.Predicates.simpleName("SinkOptions"))
                .check(CONNECTOR);
    }

    @Test
    void everyPublicClassButTheDocumentedOnesIsInternal() {
        classes()
                .that()
                .arePublic()
                .and()
                .areTopLevelClasses()
                .and()
                .haveNameNotMatching(".*[.]sink[.](MySqlSink|MySqlSinkBuilder|SinkOptions)")
                .should()
                .beAnnotatedWith(Internal.class)
                .check(CONNECTOR);
    }

    /** Flink CDC may be absent. */
    @Test
    void onlyThePipelineKnowsFlinkCdc() {
        ORDER.stream().skip(1).forEach(name -> forbid(name, "org.apache.flink.cdc.."));
    }

    /** Sinks share connections, and a session undoes only what was changed through its own methods. */
    @Test
    void onlyThePackageMysqlChangesASessionOrAsksTheServerAboutItself() throws IOException {
        Pattern serverSql = Pattern.compile("\"(SET |SHOW |KILL |SELECT @@)|GET_LOCK|FROM information_schema");
        List<Path> sources;
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            sources = files.filter(Files::isRegularFile).collect(toList());
        }
        Set<String> folders = new TreeSet<>();
        for (Path source : sources) {
            if (serverSql.matcher(Files.readString(source)).find()) {
                folders.add(source.getParent().getFileName().toString());
            }
        }
        assertThat(folders).containsExactly("mysql", "processlist", "schema", "topology");
    }

    @Test
    void onlyThePackageErrorKnowsAnErrorsNumber() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".mysql.error")
                .should()
                .callMethod(SQLException.class, "getErrorCode")
                .orShould()
                .callConstructor(SQLException.class, String.class, String.class, int.class)
                .orShould()
                .callConstructor(SQLException.class, String.class, String.class, int.class, Throwable.class)
                .check(CONNECTOR);
    }

    /** This is what lets a simulation crash the protocol at every step. */
    @Test
    void theCommitProtocolKnowsNeitherJdbcNorFlinksOperators() {
        forbid("protocol", "java.sql..", "javax.sql..", "org.apache.flink.streaming..");
    }

    private static void forbid(String user, String... used) {
        noClasses()
                .that()
                .resideInAnyPackage(packages(Stream.of(user)))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(used)
                .check(CONNECTOR);
    }

    private static String[] packages(Stream<String> names) {
        return names.map(name -> ROOT + "." + name + "..").toArray(String[]::new);
    }
}
