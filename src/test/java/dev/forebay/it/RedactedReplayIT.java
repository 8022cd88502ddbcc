package dev.forebay.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.RunningGateway;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A replay never takes the mark of a redacted field for its value. */
class RedactedReplayIT extends HistoryTest {

    @Test
    void eventsWhoseIdsWereRedactedAreNotTakenForRepeats() {
        RunningGateway gateway = withHistory().with("""
    sources:
      open: { dedup: { id: ".email | ascii_upcase" }, redact: [email] }
      named: { provider: none, redact: [email], routes: [{ queue: jobs, optsFrom: "{ jobId: .email }" }] }""").start();
        for (String email : List.of("ada@example.com", "bob@example.com")) {
            post(gateway, "open", "{'email':'" + email + "'}");
            post(gateway, "named", "{'email':'" + email + "'}");
        }
        redis.call("FLUSHALL");

        assertThat(fields(replay(gateway, "{}"), "replayed", "skipped"))
                .isEqualTo("replayed=2 skipped={\"redacted\":2}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            jobId: (.email | @base64)                          ; replayed=0 skipped={"redacted":6}
            jobId: .email[0:2]                                 ; replayed=0 skipped={"redacted":6}
            deduplication: { id: ($query.email | @base64) }    ; replayed=0 skipped={"redacted":6}
            jobId: ($headers.email | ascii_upcase)             ; replayed=0 skipped={"redacted":6}
            jobId: .id, priority: (.email | length)            ; replayed=6 skipped={}
            """)
    void anEventIsSkippedIfItsJobIsNamedAfterARedactedValue(String options, String result) {
        String routed = "redact: [email], routes: [{ queue: jobs, optsFrom: '{ " + options + " }' }]";
        RunningGateway gateway = withHistory().with("""
            sources: { open: { %s } }
            topics: { news: { %1$s } }
            clients: { tests: { publish: [news] } }""".formatted(routed)).start();
        for (int n = 0; n < 6; n++) {
            String email = "u" + n + "@example.com";
            String query = "?email=" + email;
            String json = "{\"id\":\"e" + n + "\",\"email\":\"" + email + "\"}";
            Hook hook = switch (n % 3) {
                case 0 -> Hook.json("/hooks/open" + query, json);
                case 1 -> Hook.form("/hooks/open" + query, "id=e" + n + "&email=" + email);
                default ->
                    Hook.json("/v1/topics/news/events" + query, "{\"data\":" + json + "}")
                            .with("Authorization", "Bearer " + RunningGateway.TOKEN);
            };
            hook.with("email", email).sendTo(gateway);
        }
        redis.call("FLUSHALL");

        assertThat(fields(replay(gateway, "{}"), "replayed", "skipped")).isEqualTo(result);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {".id; 2", "[.id, .email]; 4"})
    void aRecoveryMeetsItsSendersRetriesUnlessTheirIdIsRedacted(String id, int jobs) {
        String source = """
            sources: { shop: { provider: token, secrets: [%s], dedup: { id: '%s' }, redact: [email], routes: [{ queue: jobs }] } }""";
        GatewaySetup setup = withHistory().with(source.formatted("outdated", id));
        RunningGateway gateway = setup.start();
        List<Hook> hooks = Stream.of("1", "1", "2")
                .map(n -> Hook.json("/hooks/shop", "{\"id\":" + n + ",\"email\":\"ada@example.com\"}")
                        .with("authorization", "Bearer open-sesame"))
                .toList();
        hooks.forEach(hook -> assertThat(hook.sendTo(gateway).status()).isEqualTo(401));
        setup.with(source.formatted("open-sesame", id)).reload(gateway);
        assertThat(hooks.get(0).sendTo(gateway).outcome()).isEqualTo("200 enqueued");

        replay(gateway, "{'outcome':'refused'}");

        assertThat(redis.waiting("jobs")).hasSize(jobs);
    }

    @Test
    void anEventWhoseRouteFailsStaysInHistoryAndIsNotParked() {
        String source = "sources: { open: { redact: [email], routes: [{ queue: jobs, data: '%s' }] } }";
        GatewaySetup setup = withHistory().with(source.formatted("{ id }"));
        RunningGateway gateway = setup.start();
        post(gateway, "open", "{'id':'a','email':'ada@example.com'}");
        post(gateway, "open", "{'id':'b'}");
        redis.call("FLUSHALL");
        setup.with(source.formatted("error(.id)")).reload(gateway);

        assertThat(replay(gateway, "{}").get("skipped")).hasToString("{\"expression_failed\":1,\"parked\":1}");

        assertThat(postgres.outboxSize()).isOne();
        setup.with(source.formatted("{ id }")).reload(gateway);
        replay(gateway, "{'id':'a'}");
        assertThat(waitingData("jobs")).hasToString("[{\"id\":\"a\"}]");
    }

    @Test
    void aTopicsNameThatHasARedactedValueIsNotStored() {
        RunningGateway gateway = withHistory().with("""
            topics: { news: { redact: [email], routes: [{ queue: jobs }] } }
            clients: { tests: { publish: [news] } }""").start();
        publish(gateway, "news", "{'name':'mail ada@example.com','data':{'email':'ada@example.com'}}");
        redis.call("FLUSHALL");

        assertThat(replay(gateway, "{}").get("replayed").asInt()).isOne();

        assertThat(stored()).doesNotContain("ada@");
        assertThat(redis.job("jobs", redis.waiting("jobs").get(0))).containsEntry("name", "[redacted]");
    }
}
