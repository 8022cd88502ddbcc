package dev.forebay;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import dev.forebay.config.QueueTypes;
import dev.forebay.queue.QueueType;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<String> MOVERS = List.of("intake", "drain", "handover", "manage", "consume", "worker");
    private static final List<List<String>> LAYERS_FROM_THE_TOP = List.of(
            List.of("app"),
            List.of("http", "admin"),
            List.of("history", "audit", "push", "inbox"),
            List.of("webhook", "routing"),
            List.of("tenant"),
            MOVERS,
            List.of("maintenance", "schedule"),
            List.of("services"),
            List.of("outbox"),
            List.of("config"),
            List.of("redis"),
            List.of("metrics", "tracing"),
            List.of("queue"),
            List.of("config.store", "config.sender"),
            List.of("job", "jq", "body", "config.yaml"),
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
                .resideOutsideOfPackages(
                        "dev.forebay.app..",
                        "dev.forebay.outbox.postgres..",
                        "dev.forebay.history.store..",
                        "dev.forebay.tenant.store..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.forebay.outbox.postgres..", "io.vertx.sqlclient..", "io.vertx.pgclient..")
                .check(SOURCE);
    }

    @Test
    void onlyTheWiringKnowsThatTheOutboxIsOnDisk() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.forebay.app..", "dev.forebay.outbox.disk..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.forebay.outbox.disk..", "java.sql..", "org.sqlite..")
                .check(SOURCE);
    }

    @Test
    void theAdminPortUsesOnlyTheSharedPartsOfHttp() {
        forbid(Stream.of("admin", "http.api"), Stream.of("http.server", "http.ingest", "http.manage"));
    }

    @Test
    void onlyOnePlaceNamesTheTypesOfQueue() {
        fields().that()
                .haveRawType(QueueType.class)
                .and()
                .areStatic()
                .should(new ArchCondition<JavaField>("be read only by their driver and QueueTypes") {
                    @Override
                    public void check(JavaField type, ConditionEvents events) {
                        type.getAccessesToSelf().stream()
                                .filter(access -> !access.getOriginOwner().equals(type.getOwner())
                                        && !access.getOriginOwner().isEquivalentTo(QueueTypes.class))
                                .forEach(access ->
                                        events.add(SimpleConditionEvent.violated(access, access.getDescription())));
                    }
                })
                .check(SOURCE);
    }

    @Test
    void noPackageOutgrowsTwentyFiveFiles() {
        assertThat(SOURCE.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting())))
                .allSatisfy((name, files) -> assertThat(files).as(name).isLessThanOrEqualTo(25));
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
