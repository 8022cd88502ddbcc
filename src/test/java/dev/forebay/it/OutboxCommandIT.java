package dev.forebay.it;

import static dev.forebay.fixture.Jobs.array;
import static dev.forebay.fixture.Jobs.jobWithId;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.app.Main;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.RunningGateway;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code forebay outbox} in front of a real gateway. */
class OutboxCommandIT extends OperatorTest {
    private record Run(int code, String out, String err) {
        List<String> ids() {
            return out.lines().map(line -> Jsons.parse(line).get("id").asText()).toList();
        }
    }

    private GatewaySetup setup;
    private FaultProxy toRedis;
    private FaultProxy toPostgres;
    private RunningGateway gateway;

    @TempDir
    Path folder;

    @BeforeEach
    void startGateway() throws IOException {
        toRedis = stack.proxyTo(redis);
        toPostgres = stack.proxyTo(postgres);
        setup = withAdminToken()
                .redis(toRedis.url())
                .postgres(toPostgres.url())
                .with("queues: { jobs: { keepExpired: forever }, 'mail*': {} }");
        gateway = setup.start();
        writeConfig(ADMIN_TOKEN);
    }

    @Test
    void outageIsExplainedAndItsBacklogIsFlushedPastAPause() {
        assertThat(outbox("status").out()).startsWith("No job waits").containsPattern("Postgres .* up");
        assertThat(outbox("pause", "jobs").out()).startsWith("Paused");
        cutOff(gateway, toRedis);
        gateway.add("jobs", array(jobWithId("a"), jobWithId("b")));
        insertOldRows("gone", "pending", 1);
        eventually(() -> assertThat(outbox("status").out())
                .startsWith("The oldest job has waited 40d 0h, in gone.")
                .containsPattern("Redis .* down: \\w")
                .containsPattern("gone .* unknown queue")
                .containsPattern("jobs +\\d+s +2 +0 +0 +0 +paused"));

        Run blocked = outbox("flush", "jobs");
        assertThat(blocked.code()).isEqualTo(3);
        assertThat(blocked.out()).isEqualTo("Flushed jobs: 0 requeued, 2 failed, 0 skipped, 0 expired\n");
        assertThat(blocked.err()).contains("2 rows still pending");

        toRedis.restore();
        gateway.awaitMetric(1, "forebay_redis_up");
        eventually(() -> assertThat(outbox("flush", "jobs", "--json").out())
                .isEqualTo("{\"requeued\":2,\"failed\":0,\"skipped\":0,\"expired\":0}\n"));
        assertThat(redis.waiting("jobs")).containsExactly("a", "b");
        assertThat(outbox("resume", "jobs", "--json").out()).isEqualTo("{\"queue\":\"jobs\",\"paused\":false}\n");

        toPostgres.cut();
        gateway.awaitMetric(0, "forebay_postgres_up");
        assertThat(outbox("status").out()).contains("Postgres is down");
        assertFails(1, "The outbox in Postgres is unavailable", "list");

        gateway.close();
        assertFails(1, "No gateway answers", "status");
    }

    @Test
    void longWorkRunsToTheLastPageAndReportsOnStandardError() {
        outbox("pause", "jobs");
        insertOldRows("jobs", "parked", 2100);
        insertOldRows("jobs", "expired", 2);
        List<String> parked = postgres.outbox("parked");

        assertThat(outbox("list", "--state", "parked", "--json").ids()).isEqualTo(parked);
        assertThat(outbox("list").out().lines()).hasSize(1 + 2102);
        Run limited = outbox("list", "--limit", "1001", "--json");
        assertThat(limited.ids()).isEqualTo(parked.subList(0, 1001));
        assertThat(limited.err()).contains("More rows match");
        Run export = outbox("export", "--queue", "jobs", "--state", "parked");
        assertThat(export.ids()).isEqualTo(parked);
        assertThat(export.err()).contains("so far").endsWith("Exported 2100 rows\n");

        Run retry = outbox("retry", "--queue", "jobs", "--json");
        assertThat(retry.out())
                .isEqualTo("{\"changed\":2100,\"skipped\":2,\"routed\":0,\"raw\":0,\"refused\":{\"row_expired\":2}}\n");
        assertThat(retry.err()).contains("Retried 1000 rows so far", "--force");
        assertThat(retry.code()).isEqualTo(3);
        assertThat(outbox("discard", "--state", "pending").out()).isEqualTo("Discarded 2100 rows\n");

        assertFails(1, "add --force", "retry", "jobs", seqOf("expired-1"));
        assertThat(outbox("retry", "jobs", seqOf("expired-1"), "--force")).isEqualTo(new Run(0, "Retried 1 row\n", ""));
        assertThat(outbox("discard", "jobs", seqOf("expired-2")).code()).isZero();
        assertThat(postgres.texts("SELECT job_id || ' ' || state FROM forebay.outbox"))
                .containsExactly("expired-1 pending");
    }

    @Test
    void aRetrySaysWhatBecameOfRowsWhoseRouteHadFailed() {
        String source = "sources: { shop: { provider: none, routes: [{ queue: jobs, when: '%s' }] } }";
        setup.with(source.formatted("error(1)")).reload(gateway);
        Stream.of("true", "false", "\"fails\"")
                .forEach(body -> Hook.json("/hooks/shop", body).sendTo(gateway));
        setup.with(source.formatted("if type == \"string\" then error(.) else . end"))
                .reload(gateway);

        Run retry = outbox("retry", "--state", "parked");

        assertThat(retry.out()).isEqualTo("Retried 1 row (1 routed again) and skipped 2\n");
        assertThat(retry.err()).contains("1 row: the route fails again", "1 row: the route does not take", "--raw");
        assertThat(retry.code()).isEqualTo(3);
        assertFails(1, "--raw", "retry", "jobs", seqOf(postgres.outbox("parked").get(0)));
        assertThat(outbox("retry", "--state", "parked", "--raw"))
                .isEqualTo(new Run(0, "Retried 2 rows (2 raw, with the whole event)\n", ""));
    }

    @Test
    void sendersTextCannotSteerTheTerminalAndSurvivesAsJson() {
        cutOff(gateway, toRedis);
        String queue = "mail a/b+c&d";
        String data = "{\"n\": 12345678901234567890.10,\r\n\t\"text\": \"é🌊\u009b2J\u202e\"}";
        gateway.add(
                "mail%20a%2Fb+c&d",
                "{\"name\": \"a\\u001b[2J\\nb\", \"data\": " + data + ", \"opts\": {\"jobId\": \"odd\"}}");

        assertThat(outbox("list", "--queue", queue).out().lines())
                .hasSize(2)
                .last()
                .asString()
                .contains(queue, "a\\u001b[2J\\u000ab");
        assertThat(outbox("show", queue, seqOf("odd")).out())
                .contains("12345678901234567890.10,\n", "é🌊\\u009b2J\\u202e")
                .doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\n]]");
        for (Run json : List.of(outbox("export"), outbox("show", queue, seqOf("odd"), "--json"))) {
            assertThat(json.out()).matches("[ -~]+\n");
            assertThat(Jsons.parse(json.out()).get("data").asText()).isEqualTo(data);
        }
        assertFails(1, "no queue x\\u001b", "pause", "x\u001b");
    }

    @Test
    void mistakesAreNamedAndChangeNothing() throws IOException {
        insertOldRows("jobs", "parked", 1);

        assertFails(2, "or --state", "discard", "--queue", "jobs");
        assertFails(2, "--queue must not be empty", "discard", "--state", "parked", "--queue", "");
        assertFails(2, "SEQ", "discard", "jobs", "--state", "parked");
        assertFails(2, "Give either", "discard", "jobs", seqOf("parked-1"), "--state", "parked");
        assertFails(2, "Give either", "retry");
        assertFails(2, "--state must be one of", "list", "--state", "lost");
        assertFails(2, "--before must be a time", "list", "--before", "yesterday");
        assertFails(2, "must look like http://", "status", "--url", "localhost:8471");
        assertFails(1, "has no row 999999", "show", "jobs", "999999");
        assertFails(
                1,
                "does not serve",
                "status",
                "--url",
                "http://127.0.0.1:" + gateway.http().port());
        for (Map.Entry<String, String> token : Map.of(
                        "wrong",
                        "does not accept the token from",
                        "",
                        "sets no admin.token",
                        "${UNSET_TOKEN}",
                        "UNSET_TOKEN")
                .entrySet()) {
            writeConfig(token.getKey());
            assertFails(1, token.getValue(), "discard", "--state", "parked");
        }
        assertThat(postgres.outbox("parked")).hasSize(1);
    }

    @Test
    void exportThatIsCutShortFails() {
        insertOldRows("jobs", "parked", 1);
        PrintWriter closed = new PrintWriter(new StringWriter());
        closed.close();
        StringWriter err = new StringWriter();

        assertThat(execute(closed, err, "export")).isEqualTo(1);
        assertThat(err.toString()).contains("incomplete").doesNotContain("Exported");

        // More than the sockets between the two can hold.
        insertOldRows("events", "parked", 64);
        postgres.execute("UPDATE forebay.outbox SET data = convert_to('\"' || repeat('x', 1000000) || '\"', 'UTF8')");
        PrintWriter losingPostgres = new PrintWriter(Writer.nullWriter()) {
            @Override
            public void print(String piece) {
                toPostgres.cut();
            }
        };

        assertThat(execute(losingPostgres, err, "export")).isEqualTo(1);
        assertThat(err.toString()).contains("broke before the reply was whole");
    }

    @Test
    void tokenInTheEnvironmentOverridesTheFilesInAProcessOfItsOwn() {
        GatewaySetup.Exit exit = stack.gateway()
                .with("admin: { token: stale }")
                .environment("FOREBAY_ADMIN_TOKEN", ADMIN_TOKEN)
                .run(
                        "outbox",
                        "status",
                        "--json",
                        "--url",
                        "http://127.0.0.1:" + gateway.admin().port() + "/");

        assertThat(exit.code()).as(exit.output()).isZero();
        assertThat(Jsons.parse(exit.output()).get("ready").asBoolean()).isTrue();
    }

    private void assertFails(int code, String cause, String... arguments) {
        Run run = outbox(arguments);
        assertThat(run.err()).contains(cause).doesNotContain("Exception", ADMIN_TOKEN);
        assertThat(run.code()).as(run.err()).isEqualTo(code);
        assertThat(run.out()).isEmpty();
    }

    private Run outbox(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = execute(new PrintWriter(out), err, arguments);
        return new Run(code, out.toString(), err.toString());
    }

    private int execute(PrintWriter out, StringWriter err, String... arguments) {
        return Main.commandLine()
                .setOut(out)
                .setErr(new PrintWriter(err, true))
                .execute(Stream.of(List.of("outbox"), List.of(arguments), List.of("--config", config().toString()))
                        .flatMap(List::stream)
                        .toArray(String[]::new));
    }

    private void writeConfig(String token) throws IOException {
        Files.writeString(config(), """
                admin: { host: 0.0.0.0, port: %d, token: '%s' }
                postgres: { url: '%s' }
                queues: { jobs: {} }
                """.formatted(gateway.admin().port(), token, postgres.url()));
    }

    private Path config() {
        return folder.resolve("forebay.yaml");
    }

    private String seqOf(String id) {
        return pathOf(id).replaceFirst(".*/", "");
    }
}
