package dev.forebay.it;

import static dev.forebay.fixture.FlakyProxy.Step.LOSE_REPLY;
import static dev.forebay.fixture.FlakyProxy.Step.PASS;
import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.Child;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.FlakyProxy;
import dev.forebay.fixture.GatewayProcess;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.RunningGateway;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the workers in examples/http-workers. */
class WorkerExamplesIT extends IntegrationTest {
    /** A worker that is killed cannot remove its temporary file. */
    @TempDir
    Path temporary;

    private RunningGateway gateway;

    @ParameterizedTest
    @ValueSource(strings = {"worker.py", "worker.sh"})
    void completesAGoodJobAndRetriesABadOneUntilItFails(String example) {
        gateway = setup().start();
        String bad =
                gateway.add("jobs", job("greet", "{}", "{\"attempts\": 2}")).id();

        start(example, url(), RunningGateway.TOKEN);

        assertGreets("Zoë 'O $HOME * %s");
        JsonNode failed = awaitState(bad, "failed");
        assertThat(failed.path("attemptsMade").asInt()).isEqualTo(2);
        assertThat(failed.path("failedReason").asText()).containsAnyOf("KeyError('to')", "data.to is missing");
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker.py", "worker.sh"})
    void outlastsARedisThatIsAway(String example) {
        FaultProxy toRedis = stack.proxyTo(redis);
        gateway = setup().redis(toRedis.url()).start();
        cutOff(gateway, toRedis);

        Child worker = start(example, url(), RunningGateway.TOKEN);
        eventually(() -> assertThat(worker.output()).containsPattern("tried again.*503"));
        toRedis.restore();

        assertGreets("Ada");
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker.py", "worker.sh"})
    void outlastsAGatewayThatIsKilled(String example) {
        GatewaySetup setup = setup();
        GatewayProcess first = setup.spawn();
        gateway = first;
        Child worker = start(example, url(), RunningGateway.TOKEN);
        assertGreets("Ada");

        first.kill();
        eventually(() -> assertThat(worker.output().lines().filter(line -> line.contains("tried again")))
                .hasSizeGreaterThan(1));
        // The setup still has the ports of the first gateway.
        gateway = setup.start();

        assertGreets("Grace");
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker.py", "worker.sh"})
    void repeatsAnAckWhoseReplyWasLostAndGoesOn(String example) {
        gateway = setup().start();
        String id = gateway.add("jobs", greeting("Ada")).id();
        FlakyProxy proxy = FlakyProxy.before(gateway, stack, PASS, LOSE_REPLY);

        Child worker = start(example, proxy.url(), RunningGateway.TOKEN);

        eventually(() -> assertThat(worker.output()).contains("ack will be tried again", "ack " + id + " stale"));
        assertGreets("Grace");
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker.py", "worker.sh"})
    void endsWhenItsTokenIsRefused(String example) {
        gateway = setup().start();

        Child worker = start(example, url(), "wrong");

        eventually(() -> assertThat(worker.output()).contains("unauthorized").endsWith("exit 1"));
    }

    private GatewaySetup setup() {
        return stack.gateway().with("clients: { tests: { consume: [jobs], read: [jobs] } }");
    }

    private String url() {
        return "http://127.0.0.1:" + gateway.http().port();
    }

    private Child start(String example, String url, String token) {
        return stack.run(
                "sh",
                "-c",
                "env \"$@\"; echo \"exit $?\"",
                "sh",
                "no_proxy=127.0.0.1",
                "TMPDIR=" + temporary,
                "FOREBAY_URL=" + url,
                "FOREBAY_TOKEN=" + token,
                "QUEUE=jobs",
                "examples/http-workers/" + example);
    }

    private void assertGreets(String name) {
        JsonNode job = awaitState(gateway.add("jobs", greeting(name)).id(), "completed");
        assertThat(job.at("/returnvalue/greeting").asText()).isEqualTo("Hello, " + name);
    }

    private JsonNode awaitState(String id, String state) {
        String lookup = "GET /jobs/jobs/" + id;
        eventually(
                () -> assertThat(gateway.answer(lookup).path("state").asText()).isEqualTo(state));
        return gateway.answer(lookup);
    }

    private static String greeting(String name) {
        return job("greet", "{\"to\": \"" + name + "\"}", "{}");
    }
}
