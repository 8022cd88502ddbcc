package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.app.Main;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.RunningGateway;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventsCommandIT extends HistoryTest {
    private RunningGateway gateway;
    private Path config;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        gateway = withHistory().start();
        config = Files.writeString(
                folder.resolve("forebay.yaml"),
                "{ admin: { port: %d, token: %s }, disk: { path: d }, queues: { jobs: {} } }"
                        .formatted(gateway.admin().port(), ADMIN_TOKEN));
    }

    @Test
    void aSupportEngineerFindsAnEventByItsId() {
        String ref = refOf(post(gateway, "open", "{'id':'evt_123','type':'paid\\u001b[2J'}"));
        post(gateway, "open", "{'id':'evt_123'}");
        fromGitHub("github", "forged", "{}").withBody("[]").sendTo(gateway);

        assertThat(events("list --since 2h", 0))
                .contains(ref, "paid\\u001b[2J", "refused: mismatch")
                .doesNotContain("\u001b")
                .hasLineCount(4);
        assertThat(Jsons.parse(events("list --outcome accepted --json", 0))
                        .get("ref")
                        .asText())
                .isEqualTo(ref);
        assertThat(events("show evt_123", 0))
                .contains(ref, "waiting", "content-type: application/json", "\"id\":\"evt_123\"");
        assertThat(events("show evt_404", 1)).contains("no event with the ref or id evt_404");
        assertThat(events("list --since yesterday", 2)).contains("--since must be an age such as 2h");
    }

    @Test
    void aReplayIsCountedFirstAndItsKeyMakesItSafeToRepeat() {
        post(gateway, "open", "{'id':'a'}");
        post(gateway, "github", "{}");

        assertThat(events("replay", 2)).contains("Say which events");
        assertThat(events("replay --since 1h --dry-run", 0)).contains("Would replay 1 of 1 event");
        assertThat(events("replay --since 1h --key k", 0)).contains("Replayed 1 of 1 event (jobs: 1 enqueued)");
        assertThat(events("replay --since 1h --key k", 0))
                .contains("Replayed 0 of 1 event", "Skipped 1 event (duplicate)");
        assertThat(events("replay --outcome refused", 3)).contains("Skipped 1 event (header_missing)");
        assertThat(redis.waiting("jobs")).hasSize(2);
    }

    @Test
    void aReplayWaitsOutAnOutage() {
        post(gateway, "open", "{'id':'a'}");
        gateway.awaitMetric(1, "forebay_history_recorded_total");
        postgres.kill();
        gateway.awaitMetric(0, "forebay_postgres_up");

        StringWriter output = new StringWriter();
        CompletableFuture<Integer> replay =
                CompletableFuture.supplyAsync(() -> execute("replay --source open", output));
        eventually(() -> assertThat(output.toString()).contains("Trying again"));
        postgres.start();

        assertThat(replay.join()).isZero();
        postgres.awaitEmptyOutbox();
        assertThat(redis.waiting("jobs")).hasSize(2);
    }

    @Test
    void anErasureNamesTheJobThatItCouldNotReach() {
        post(gateway, "open", "{'id':'a'}");
        String ref = refOf(post(gateway, "open", "{'id':'b'}"));
        stack.bullMq("jobs").take();

        assertThat(events("erase --source open --id=", 2)).contains("--id must not be empty");
        assertThat(events("erase " + ref + " --dry-run", 0)).contains("Would erase 1 event");
        assertThat(events("erase --source open", 3))
                .contains("Erased 2 events and removed 1 job", "in jobs: a worker has it");
        assertThat(ids(gateway, "")).isEmpty();
    }

    private String events(String arguments, int code) {
        StringWriter output = new StringWriter();
        assertThat(execute(arguments, output))
                .as("the exit code after %s", output)
                .isEqualTo(code);
        return output.toString();
    }

    private int execute(String arguments, StringWriter output) {
        PrintWriter writer = new PrintWriter(output, true);
        return Main.commandLine()
                .setOut(writer)
                .setErr(writer)
                .execute(Stream.concat(
                                Stream.of(("events " + arguments + " --config").split(" ", -1)),
                                Stream.of(config.toString()))
                        .toArray(String[]::new));
    }
}
