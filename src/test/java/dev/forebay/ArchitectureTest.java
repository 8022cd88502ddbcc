package dev.forebay;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<String> MOVERS = List.of("intake", "drain", "manage", "consume");
    private static final List<List<String>> LAYERS_FROM_THE_TOP = List.of(
            List.of("app"),
            List.of("http", "admin"),
            List.of("webhook", "routing"),
            MOVERS,
            List.of("maintenance"),
            List.of("services"),
            List.of("outbox"),
            List.of("config"),
            List.of("redis"),
            List.of("metrics"),
            List.of("queue"),
            List.of("config.store", "config.sender"),
            List.of("job", "jq", "config.yaml"),
            List.of("base"));
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.forebay");

    @Test
    void everyClassBelongsToALayer() {
        classes()
                .should()
                .resideInAnyPackage(packages(LAYERS_FROM_THE_TOP.stream().flatMap(List::stream)))
                .check(SOURCE);
    }

    @Test
    void importsRunDownwards() {
        for (int layer = 1; layer < LAYERS_FROM_THE_TOP.size(); layer++) {
            forbid(
                    LAYERS_FROM_THE_TOP.get(layer).stream(),
                    LAYERS_FROM_THE_TOP.subList(0, layer).stream().flatMap(List::stream));
        }
    }

    @Test
    void intakeDrainAndConsumersShareNothing() {
        MOVERS.forEach(mover -> forbid(Stream.of(mover), MOVERS.stream().filter(other -> !other.equals(mover))));
    }

    @Test
    void onlyTheWiringKnowsThatTheOutboxIsInPostgres() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.forebay.app..", "dev.forebay.outbox.postgres..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.forebay.outbox.postgres..", "io.vertx.sqlclient..", "io.vertx.pgclient..")
                .check(SOURCE);
    }

    @Test
    void theAdminPortUsesOnlyTheSharedPartsOfHttp() {
        forbid(Stream.of("admin", "http.api"), Stream.of("http.server", "http.ingest", "http.manage"));
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.forebay.(**)").should().beFreeOfCycles().check(SOURCE);
    }

    private static void forbid(Stream<String> from, Stream<String> to) {
        noClasses()
                .that()
                .resideInAnyPackage(packages(from))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(to))
                .allowEmptyShould(true)
                .check(SOURCE);
    }

    private static String[] packages(Stream<String> names) {
        // The parts of the configuration lie below the queues, and the whole above them, since it names their types.
        return names.map(name -> "dev.forebay." + name + (name.equals("config") ? "" : ".."))
                .toArray(String[]::new);
    }
}
