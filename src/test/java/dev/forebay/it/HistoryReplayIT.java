package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class HistoryReplayIT extends HistoryTest {
    @Test
    void whatRedisHasLostComesBackInOrderAndOnce() {
        RunningGateway gateway = withHistory().start();
        List<String> refs = IntStream.range(0, 50)
                .mapToObj(n -> refOf(
                        fromGitHub("github", "d" + n, "{\"n\": " + n + "}").sendTo(gateway)))
                .toList();
        fromGitHub("github", "d7", "{\"n\": 7}").sendTo(gateway);
        post(gateway, "github", "{'forged':true}");
        List<JsonNode> originals = waitingData("jobs");
        redis.call("FLUSHALL");

        assertThat(fields(replay(gateway, "{'since':'1h','dryRun':true}"), "matched", "replayed"))
                .isEqualTo("matched=50 replayed=0");
        assertThat(redis.waiting("jobs")).isEmpty();
        assertThat(fields(replay(gateway, "{'since':'1h'}"), "matched", "replayed", "more", "next"))
                .isEqualTo("matched=50 replayed=50 more=false next=null");

        postgres.awaitEmptyOutbox();
        List<JsonNode> replayed = waitingData("jobs");
        assertThat(replayed)
                .extracting(
                        data -> ((ObjectNode) data).remove("replay").get("ref").asText())
                .isEqualTo(refs);
        assertThat(replayed).isEqualTo(originals);
        assertThat(stack.bullMq("jobs").work().finish())
                .hasSize(50)
                .allMatch(run -> run.name().equals("push"));
        assertThat(show(gateway, refs.get(0)).findValuesAsText("state")).containsExactly("gone", "completed");
    }

    @Test
    void aReplayPassesDedupUnlessItsKeyIsRepeated() {
        RunningGateway gateway = withHistory().with(REMOVE_FINISHED_JOBS).start();
        RunningGateway other = withHistory().with(REMOVE_FINISHED_JOBS).start();
        BullMq worker = stack.bullMq("jobs").work();
        String ref = refOf(post(gateway, "open", "{'id':'a'}"));
        post(gateway, "open", "{'without':'id'}");

        replay(gateway, "{'source':'open'}", "Idempotency-Key", "k");
        assertThat(worker.finish()).hasSize(4);
        assertThat(fields(replay(other, "{'source':'open'}", "Idempotency-Key", "k"), "matched", "replayed", "skipped"))
                .isEqualTo("matched=2 replayed=0 skipped={\"duplicate\":2}");
        assertThat(show(gateway, ref).get("jobs")).hasSize(2);
        replay(gateway, "{'ref':'" + ref + "'}");
        assertThat(worker.finish()).hasSize(5);
        assertThat(post(gateway, "open", "{'id':'a'}").outcome()).isEqualTo("200 duplicate");
    }

    @Test
    void pagesCoverWhatHadArrivedWhenTheReplayBegan() {
        RunningGateway gateway = withHistory().start();
        IntStream.range(0, 5).forEach(n -> post(gateway, "open", "{'id':'e" + n + "'}"));
        redis.call("DEL", "bull:jobs:wait");

        JsonNode page = replay(gateway, "{'limit':2}");
        awaitClock(System.currentTimeMillis() + 1);
        post(gateway, "open", "{'id':'live'}");
        while (page.get("more").asBoolean()) {
            page = replay(gateway, "{'limit':2,'after':'" + page.get("next").asText() + "'}");
        }

        assertThat(waitingData("jobs"))
                .extracting(data -> data.get("id").asText())
                .containsExactly("e0", "e1", "live", "e2", "e3", "e4");
    }

    @Test
    void todaysRoutesRunAndOneCanBeChosen() {
        GatewaySetup setup = withHistory().with("""
            queues: { audit: {} }
            sources: { open: { routes: [{ queue: jobs, events: [paid] }] } }
            topics: { news: { routes: [{ queue: jobs }] } }
            clients: { tests: { publish: [news] } }""");
        RunningGateway gateway = setup.start();
        post(gateway, "open", "{'id':'a','type':'paid','total':5}");
        String unmatched = refOf(post(gateway, "open", "{'id':'b','type':'seen','total':6}"));
        publish(gateway, "news", "{'id':'c','name':'sale','data':{'total':7},'opts':{'attempts':9}}");
        setup.with("""
            sources: { open: { routes: [{ queue: jobs, events: [paid] }, { queue: audit, data: "{ total }" }] } }
            topics: { news: { routes: [{ queue: jobs }, { queue: audit }] } }""").reload(gateway);

        assertThat(fields(replay(gateway, "{'route':'audit'}"), "replayed", "jobs"))
                .isEqualTo("replayed=2 jobs={\"enqueued\":2}");
        replay(gateway, "{'outcome':'unmatched'}");

        assertThat(waitingData("audit"))
                .extracting(JsonNode::toString)
                .containsExactly("{\"total\":5}", "{\"total\":7}", "{\"total\":6}");
        assertThat(redis.job("audit", redis.waiting("audit").get(1)))
                .containsEntry("name", "sale")
                .extractingByKey("opts")
                .asString()
                .contains("9");
        assertThat(redis.waiting("jobs")).hasSize(2);
        assertThat(show(gateway, unmatched).get("outcome").asText()).isEqualTo("accepted");
        for (String faulty :
                List.of("{'route':'adit'}", "{'id':null}", "{'id':''}", "{'dryRun':'yes'}", "{'dry_run':true}")) {
            assertThat(order(gateway, "replay", faulty).outcome()).as(faulty).isEqualTo("400 bad_request");
        }
    }

    @Test
    void aFullRedisDefersAReplayAndARepeatThatWasDeferredIsNotDoubled() {
        RunningGateway gateway = withHistory().start();
        RedisStore.Ballast ballast = redis.fillTo(95);
        eventually(() -> assertThat(
                        post(gateway, "open", "{'id':'probe','type':'probe'}").outcome())
                .isEqualTo("200 deferred"));
        post(gateway, "open", "{'id':'a','type':'real'}");
        post(gateway, "open", "{'id':'a','type':'real'}");

        assertThat(replay(gateway, "{'type':'real'}").get("jobs")).hasToString("{\"deferred\":2}");
        ballast.remove();
        postgres.awaitEmptyOutbox();

        assertThat(waitingData("jobs"))
                .filteredOn(data -> data.get("id").asText().equals("a"))
                .extracting(data -> data.has("replay"))
                .containsExactly(false, true);
    }

    @Test
    void aStaleEventStaysOutOfRedisAndAReplayThatNoStoreTakesCanBeRepeated() {
        FaultProxy toRedis = stack.proxyTo(redis);
        RunningGateway gateway = withHistory().redis(toRedis.url()).with("""
            queues: { jobs: { outbox: never }, fresh: { maxAge: 1h } }
            sources: { timed: { provider: none, eventTime: .at, routes: [{ queue: fresh }] } }""").start();
        post(gateway, "timed", "{'at':1000000000}");
        assertThat(replay(gateway, "{'source':'timed'}").get("skipped")).hasToString("{\"expired\":1}");

        cutOff(gateway, toRedis);
        String ref = refOf(post(gateway, "open", "{'id':'a'}"));
        assertThat(order(gateway, "replay", "{'outcome':'failed'}").outcome()).isEqualTo("503 unavailable");
        assertThat(show(gateway, ref).get("outcome").asText()).isEqualTo("failed");
        toRedis.restore();
        gateway.awaitMetric(1, "forebay_redis_up");
        eventually(() -> replay(gateway, "{'outcome':'failed'}"));

        assertThat(redis.waiting("jobs")).hasSize(1);
        assertThat(post(gateway, "open", "{'id':'a'}").outcome()).isEqualTo("200 duplicate");
    }

    @Test
    void mendingASecretRecoversItsSendersEventsOnceEachAndNoForgery() {
        GatewaySetup setup = withHistory()
                .with(
                        "sources: { stripe: { provider: stripe, secrets: [wrong], tolerance: 2s, routes: [{ queue: jobs }] } }");
        RunningGateway gateway = setup.start();
        String ref = refOf(fromStripe("evt_1", 0).sendTo(gateway));
        fromStripe("evt_1", 0).sendTo(gateway);
        fromStripe("evt_2", 0).sendTo(gateway);
        fromStripe("evt_stolen", 3600).sendTo(gateway);
        fromStripe("evt_3", 0).withBody("{\"id\":\"evt_forged\"}").sendTo(gateway);
        long refusedAt = System.currentTimeMillis();
        assertThat(fields(events(gateway, "id=evt_2").get(0), "outcome", "refusal"))
                .isEqualTo("outcome=\"refused\" refusal=\"mismatch\"");
        assertThat(replay(gateway, "{'outcome':'refused'}").get("skipped")).hasToString("{\"mismatch\":5}");

        setup.with("sources: { stripe: { secrets: ['" + GitHub.SECRET + "'] } }")
                .reload(gateway);
        fromStripe("evt_2", 0).sendTo(gateway);
        awaitClock(refusedAt + 3000);

        assertThat(fields(replay(gateway, "{'outcome':'refused'}"), "replayed", "skipped"))
                .isEqualTo("replayed=1 skipped={\"duplicate\":2,\"mismatch\":1,\"stale_timestamp\":1}");
        assertThat(waitingData("jobs"))
                .extracting(data -> data.get("id").asText())
                .containsExactly("evt_2", "evt_1");
        assertThat(waitingData("jobs").get(1).get("headers").has("stripe-signature"))
                .isFalse();
        assertThat(fields(show(gateway, ref), "outcome", "refusal"))
                .isEqualTo("outcome=\"accepted\" refusal=\"mismatch\"");
        assertThat(ids(gateway, "outcome=refused")).containsExactly("evt_forged", "evt_stolen");
        assertThat(fromStripe("evt_1", 0).sendTo(gateway).outcome()).isEqualTo("200 duplicate");
        String forged = events(gateway, "id=evt_forged").get(0).get("ref").asText();
        assertThat(replay(gateway, "{'ref':'" + forged + "'}").get("replayed").asInt())
                .isZero();
    }

    @Test
    void tokensAreRecoveredWithoutEverBeingStored() {
        String sources = """
            sources:
              bearer: { provider: token, secrets: [%1$s], routes: [{ queue: jobs }] }
              custom: { provider: token, header: X-Pass, secrets: [%1$s], routes: [{ queue: jobs }] }
              basic: { provider: basic, secrets: ["ada:%1$s"], routes: [{ queue: jobs }] }
              graph: { provider: microsoft-graph, secrets: [%1$s], routes: [{ queue: jobs }] }""";
        GatewaySetup setup = withHistory().with(sources.formatted("outdated"));
        RunningGateway gateway = setup.start();
        for (String token : List.of("open-sesame", "a-guess")) {
            String pair = Base64.getEncoder().encodeToString(("ada:" + token).getBytes(UTF_8));
            Hook.json("/hooks/bearer", "{}")
                    .with("authorization", "bearer " + token)
                    .sendTo(gateway);
            Hook.json("/hooks/bearer?access_token=" + token, "{}")
                    .with("x-original-uri", "/?access_token=" + token)
                    .sendTo(gateway);
            Hook.json("/hooks/custom", "{}").with("x-pass", token).sendTo(gateway);
            Hook.json("/hooks/basic", "{}")
                    .with("authorization", "Basic " + pair)
                    .sendTo(gateway);
            post(gateway, "graph", "{'value':[{'clientState':'" + token + "'}]}");
            Hook.json("/hooks/typo/" + token + "?apiKey=" + token + "&code=" + token, "{}")
                    .with("x-shop-secret", token)
                    .with("x-functions-key", token)
                    .with("x-session-id", token)
                    .with("x-pass", token)
                    .sendTo(gateway);
            assertThat(events(gateway, "")).isNotEmpty();
            assertThat(stored()).doesNotContain(token, pair);
        }
        setup.with(sources.formatted("open-sesame")).reload(gateway);

        assertThat(fields(replay(gateway, "{'outcome':'refused'}"), "replayed", "skipped"))
                .isEqualTo("replayed=5 skipped={\"mismatch\":5,\"unknown_source\":2}");
    }

    @Test
    void otherRefusalsAreKeptWithTheirCheckAndRecoveredIfTheyHaveABody() throws IOException {
        GatewaySetup setup = withHistory().with("""
            history: { refused: { maxBodySize: 2KB } }
            sources: { github: { maxBodySize: 1KB, rateLimit: { max: 1, duration: 1d } } }""");
        RunningGateway gateway = setup.start();
        fromGitHub("github", "first", "{}").sendTo(gateway);
        assertThat(fromGitHub("github", "hasty", "{}").sendTo(gateway).status()).isEqualTo(429);
        assertThat(fromGitHub("github", "large", "x".repeat(1500))
                        .sendTo(gateway)
                        .status())
                .isEqualTo(413);
        assertThat(fromGitHub("later", "huge", "x".repeat(3000)).sendTo(gateway).outcome())
                .isEqualTo("404 unknown_source");
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (GZIPOutputStream zip = new GZIPOutputStream(zipped)) {
            zip.write("{\"early\":true}".getBytes(UTF_8));
        }
        Reply early = gateway.http()
                .send(
                        "POST",
                        "/hooks/later/",
                        zipped.toByteArray(),
                        "Content-Encoding",
                        "gzip",
                        "X-GitHub-Delivery",
                        "early",
                        "X-Hub-Signature-256",
                        "sha256=" + GitHub.sign(zipped.toByteArray()));
        assertThat(early.outcome()).isEqualTo("404 unknown_source");
        gateway.http().get("/hooks/crawled");

        assertThat(events(gateway, "outcome=refused"))
                .extracting(event -> event.get("source").asText() + " "
                        + event.get("refusal").asText())
                .containsExactly(
                        "later unknown_source", "later unknown_source", "github body_too_large", "github rate_limited");
        setup.with("sources: { later: { provider: github, secrets: ['" + GitHub.SECRET
                        + "'], routes: [{ queue: jobs }] } }")
                .reload(gateway);
        assertThat(fields(replay(gateway, "{'outcome':'refused'}"), "replayed", "skipped"))
                .isEqualTo("replayed=2 skipped={\"no_body\":2}");
        assertThat(ids(gateway, "outcome=accepted")).containsExactly("early", "hasty", "first");
        assertThat(waitingData("jobs").get(2).at("/body/early").asBoolean()).isTrue();
    }

    @Test
    void aRecoveryCanGoRouteByRouteAndBeRepeatedUnderItsKey() {
        GatewaySetup setup = withHistory()
                .with(
                        "{ queues: { audit: {} }, sources: { github: { secrets: [wrong], routes: [{ queue: jobs }, { queue: audit }] } } }");
        RunningGateway gateway = setup.start();
        String ref = refOf(fromGitHub("github", "a", "{}").sendTo(gateway));
        setup.with("sources: { github: { secrets: ['" + GitHub.SECRET + "'] } }")
                .reload(gateway);

        replay(gateway, "{'outcome':'refused','route':'jobs'}");
        replay(gateway, "{'outcome':'refused','route':'audit'}", "Idempotency-Key", "k");
        assertThat(replay(gateway, "{'ref':'" + ref + "'}", "Idempotency-Key", "k")
                        .get("replayed")
                        .asInt())
                .isZero();

        assertThat(List.of(redis.waiting("jobs"), redis.waiting("audit")))
                .allSatisfy(jobs -> assertThat(jobs).hasSize(1));
        assertThat(show(gateway, ref).get("outcome").asText()).isEqualTo("accepted");
    }

    private static Hook fromStripe(String id, long secondsAgo) {
        String body = "{\"id\":\"" + id + "\"}";
        long time = System.currentTimeMillis() / 1000 - secondsAgo;
        return Hook.json("/hooks/stripe", body)
                .with("stripe-signature", "t=" + time + ",v1=" + GitHub.sign(time + "." + body));
    }
}
