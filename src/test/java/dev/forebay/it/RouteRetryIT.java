package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Retrying a row that a failed expression has parked runs its route again. */
@OnEachOutbox
class RouteRetryIT extends OperatorTest {
    private static final String EVENT =
            "{\"type\":\"paid\",\"id\":8202522731445525542,\"total\":1.10,\"card\":\"a secret\"}";
    private static final String BROKEN = "{ queue: jobs, data: '{ total: (.card + 1) }' }";
    private static final String MENDED = "{ queue: jobs, data: { total: .total } }";
    private static final String ECHO =
            "data: '{ total: .total, type: $type, region: $headers[\"x-region\"], v: $query.v }'";

    private GatewaySetup setup;
    private RunningGateway gateway;

    @Test
    void theWholeEventIsDeliveredOnlyOnRequest() {
        start(source("shop", "", BROKEN));
        String id = park("shop");
        String path = pathOf(id);

        Reply again = ask(gateway, "POST " + path + "/retry?force=true");

        assertThat(again.outcome()).isEqualTo("409 expression_failed");
        assertThat(again.body()).contains("route jobs of the source shop").doesNotContain("a secret");
        assertThat(retry("")).isEqualTo("changed=0 routed=0 raw=0 refused={\"expression_failed\":1}");
        assertThat(store.outbox("parked")).containsExactly(id);

        assertThat(retry("raw=true")).isEqualTo("changed=1 routed=0 raw=1 refused={}");
        assertThat(delivered(id).get("data")).contains("\"source\":\"shop\"", "a secret");
        assertThat(gateway.log()).doesNotContain("a secret");
    }

    @Test
    void theRowBecomesTheJobThatTheMendedRouteMakes() {
        start(source("shop", "dedup: { id: .id },", "{ queue: jobs, jobName: old, optsFrom: '{ priority: .card }' }"));
        String path = pathOf(park("shop"));
        String kept = "SELECT seq || ' ' || arrived_at || ' ' || dedup_key FROM forebay.outbox";
        List<String> before = store.texts(kept);
        answer(gateway, "POST /queues/jobs/pause");
        reload(source("shop", "dedup: { id: .id },", """
                { queue: jobs, jobName: bill, opts: { attempts: 4 }, data: { order: .id, total: .total },
                  optsFrom: '{ priority: 2, jobId: "order-\\(.id)" }' }"""));

        assertThat(fields(answer(gateway, "POST " + path + "/retry"), "changed", "routed", "raw"))
                .isEqualTo("changed=1 routed=1 raw=0");

        assertThat(store.texts(kept)).isEqualTo(before).doesNotContainNull();
        assertThat(store.texts("SELECT state || priority || coalesce(error, '') FROM forebay.outbox"))
                .containsExactly("pending2");
        assertThat(ask(gateway, "POST " + path + "/retry").outcome()).isEqualTo("409 row_pending");
        answer(gateway, "POST /queues/jobs/resume");
        Map<String, String> job = delivered("order-8202522731445525542");
        assertThat(job)
                .containsEntry("name", "bill")
                .containsEntry("priority", "2")
                .containsEntry("data", "{\"order\":8202522731445525542,\"total\":1.10}");
        assertThat(job.get("opts")).contains("\"attempts\":4");
        assertThat(send("shop").outcome()).isEqualTo("200 duplicate");
    }

    @Test
    void aDelayAndAGroupFromTheRouteApply() {
        start(source("shop", "", BROKEN));
        park("shop");
        String groups = postgres == null ? "" : ", group: { id: .type, priority: 3 }";
        if (postgres != null) {
            setup.with("queues: { jobs: { groups: {}, maxWaiting: 10 } }");
        }
        reload(source("shop", "", "{ queue: jobs, optsFrom: '{ delay: 86400000" + groups + " }' }"));
        answer(gateway, "POST /queues/jobs/pause");

        assertThat(retry("")).isEqualTo("changed=1 routed=1 raw=0 refused={}");

        assertThat(store.texts("SELECT group_id || group_priority FROM forebay.outbox WHERE release_at > arrived_at + "
                        + store.span(Duration.ofHours(23))))
                .containsExactly(postgres == null ? "default0" : "paid3");
    }

    @Test
    void everyKindOfPayloadGetsItsVariablesBack() {
        Map<String, String> kinds = Map.of("plain", "", "exact", "raw: true,", "bare.v1", "payload: body,");
        setup = withAdminToken();
        kinds.forEach((name, kind) -> setup.with(source(name, kind, "{ queue: jobs, data: 'error(\"no\")' }")));
        gateway = setup.start();
        List<String> json = new ArrayList<>();
        List<String> forms = new ArrayList<>();
        List<String> texts = new ArrayList<>();
        for (String name : kinds.keySet()) {
            String path = "/hooks/" + name + "?v=2";
            json.add(park(Hook.json(path, EVENT)));
            forms.add(park(Hook.form(path, "type=paid&total=1")));
            texts.add(park(Hook.json(path, "no JSON").with("Content-Type", "text/plain")));
        }
        kinds.forEach((name, kind) -> setup.with(source(name, kind, "{ queue: jobs, " + ECHO + " }")));
        setup.reload(gateway);

        assertThat(retry("")).isEqualTo("changed=9 routed=9 raw=0 refused={}");

        String echo = "{\"total\":%s,\"type\":%s,\"region\":\"eu\",\"v\":\"2\"}";
        json.forEach(id -> assertThat(delivered(id))
                .containsEntry("name", "paid")
                .containsEntry("data", echo.formatted("1.10", "\"paid\"")));
        forms.forEach(id -> assertThat(delivered(id)).containsEntry("data", echo.formatted("\"1\"", "\"paid\"")));
        texts.forEach(id -> {
            assertThat(delivered(id)).containsEntry("data", echo.formatted(null, null));
            assertThat(delivered(id).get("name")).isIn(kinds.keySet());
        });
    }

    @Test
    void eachEventOfABatchIsRoutedByItself() {
        String source =
                "sources: { mail: { provider: cloudevents, secrets: [the-senders-token], routes: [{ queue: jobs, data: '%s' }] } }";
        start(source.formatted("error(\"no\")"));
        Hook.json("/hooks/mail", "[{\"type\":\"open\",\"n\":1},{\"type\":\"click\",\"n\":2}]")
                .with("Content-Type", "application/cloudevents-batch+json")
                .with("Authorization", "Bearer the-senders-token")
                .sendTo(gateway);
        List<String> ids = store.outbox("parked");
        reload(source.formatted("[$type, .[].n]"));

        assertThat(retry("")).isEqualTo("changed=2 routed=2 raw=0 refused={}");

        assertThat(ids.stream().map(id -> delivered(id).get("data"))).containsExactly("[\"open\",1]", "[\"click\",2]");
    }

    @Test
    void aTopicsEventKeepsItsProducersOptionsAndStoresNoCredential() {
        String topic =
                "{ topics: { order.paid: { routes: [%s] } }, clients: { shop: { tokens: [the-shop-token], publish: [order.paid] } } }";
        start(topic.formatted("{ queue: jobs, when: '.card + 1', opts: { attempts: 9, keepLogs: 9 } }"));
        String trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
        Hook publication = Hook.json(
                        "/v1/topics/order.paid/events",
                        "{\"name\":\"paid\",\"data\":" + EVENT + ",\"opts\":{\"attempts\":3}}")
                .with("Authorization", "Bearer the-shop-token")
                .with("traceparent", trace);
        String id = park(publication);
        String raw = park(publication);
        assertThat(store.texts("SELECT error || opts FROM forebay.outbox"))
                .noneMatch(row -> row.contains("the-shop-token"));
        JsonNode row = answer(gateway, "GET " + pathOf(id));
        assertThat(fields(row, "topic", "route")).isEqualTo("topic=\"order.paid\" route=\"jobs\"");
        assertThat(row.get("error").asText()).startsWith("route jobs, when: ").doesNotContain("x-region");
        reload(topic.formatted("{ queue: jobs, when: .card, opts: { attempts: 5 }, " + ECHO + " }"));

        answer(gateway, "POST " + pathOf(raw) + "/retry?raw=true");
        assertThat(retry("")).isEqualTo("changed=1 routed=1 raw=0 refused={}");

        assertThat(delivered(id))
                .containsEntry("name", "paid")
                .containsEntry("data", "{\"total\":1.10,\"type\":\"paid\",\"region\":\"eu\",\"v\":null}");
        assertThat(delivered(id).get("opts"))
                .contains("\"attempts\":3", "4bf92f3577b34da6")
                .doesNotContain("\"kl\"");
        assertThat(delivered(raw)).containsEntry("data", EVENT);
        assertThat(delivered(raw).toString()).doesNotContain("x-region");
    }

    @Test
    void aRowThatItsRouteMakesNoJobOfStaysParked() {
        start(source("shop", "", BROKEN));
        String id = park("shop");
        String path = pathOf(id);

        Map.of(
                        "{ queue: jobs, when: '.total > 5' }", "409 route_declined",
                        "{ queue: jobs, events: [refund] }", "409 route_declined",
                        "{ queue: jobs, id: other }", "409 route_gone",
                        "{ queue: events, id: jobs }", "409 route_gone",
                        "{ queue: jobs, opts: { sizeLimit: 5 }, data: .card }", "413 job_too_large",
                        "{ queue: jobs, when: 'error(.card)' }", "409 expression_failed")
                .forEach((route, refusal) -> {
                    reload(source("shop", "", route));
                    Reply reply = ask(gateway, "POST " + path + "/retry");
                    assertThat(reply.outcome()).as(route).isEqualTo(refusal);
                    assertThat(reply.body()).doesNotContain("a secret");
                });

        JsonNode row = answer(gateway, "GET " + path);
        assertThat(fields(row, "state", "reason")).isEqualTo("state=\"parked\" reason=\"expression_failed\"");
        assertThat(row.get("error").asText()).startsWith("route jobs, when: ").contains("a secret");
        reload(source("shop", "", MENDED));
        answer(gateway, "POST " + path + "/retry");
        assertThat(delivered(id)).containsEntry("data", "{\"total\":1.10}");
    }

    @Test
    void rowsOfAnEarlierReleaseAreRoutedAgainWhereTheirEnvelopeNamesTheSource() {
        setup = withAdminToken().with(source("shop", "", BROKEN)).with(source("bare", "payload: body,", BROKEN));
        gateway = setup.start();
        String enveloped = park("shop");
        String expired = park("shop");
        String bare = park("bare");
        String lookalike = park(Hook.json(
                "/hooks/bare",
                answer(gateway, "GET " + pathOf(enveloped))
                        .get("data")
                        .asText()
                        .replaceFirst("\\{", "{\"card\":\"x\",")));
        store.execute("UPDATE forebay.outbox SET error = 'route jobs, data: it failed'");
        store.execute("UPDATE forebay.outbox SET state = 'expired', reason = NULL WHERE job_id = '" + expired + "'");
        reload(source("shop", "", MENDED));

        assertThat(retry("")).isEqualTo("changed=1 routed=1 raw=0 refused={\"route_gone\":2,\"row_expired\":1}");
        assertThat(retry("force=true")).isEqualTo("changed=1 routed=1 raw=0 refused={\"route_gone\":2}");

        assertThat(delivered(enveloped)).containsEntry("data", "{\"total\":1.10}");
        assertThat(delivered(expired)).containsEntry("data", "{\"total\":1.10}");
        assertThat(store.outbox("parked")).containsExactly(bare, lookalike);
    }

    @Test
    void slowRoutesEndAPageEarlyAndEachRowIsCountedOnce() {
        start(source("shop", "", BROKEN));
        for (int i = 0; i < 6; i++) {
            park("shop");
        }
        insertOldRows("jobs", "parked", 1);
        store.execute("UPDATE forebay.outbox SET state = 'expired' WHERE seq = (SELECT min(seq) FROM forebay.outbox)");
        park("shop");
        store.execute("UPDATE forebay.outbox SET state = 'expired' WHERE seq = (SELECT max(seq) FROM forebay.outbox)");
        reload(source("shop", "", "{ queue: jobs, when: '[range(1e12) | select(. < 0)]' }"));

        List<JsonNode> pages = new ArrayList<>(List.of(answer(gateway, "POST /outbox/retry")));
        while (pages.get(pages.size() - 1).get("more").asBoolean()) {
            pages.add(answer(
                    gateway,
                    "POST /outbox/retry?after="
                            + pages.get(pages.size() - 1).get("next").asText()));
        }

        assertThat(pages).hasSizeGreaterThan(1);
        Map.of("/changed", 1, "/skipped", 7, "/refused/expression_failed", 5, "/refused/row_expired", 2)
                .forEach((field, sum) -> assertThat(pages.stream()
                                .mapToInt(page -> page.at(field).asInt())
                                .sum())
                        .as(field)
                        .isEqualTo(sum));
    }

    @Test
    void largeRowsAreRoutedAFewAtATime() {
        start(source("shop", "", BROKEN));
        for (int i = 0; i < 7; i++) {
            park(Hook.json("/hooks/shop", "{\"total\":" + i + ",\"card\":\"" + "x".repeat(800_000) + "\"}"));
        }
        List<String> ids = store.outbox("parked");
        reload(source("shop", "", "{ queue: jobs, data: .total }"));

        eventually(() -> assertThat(retry("")).startsWith("changed=0"));

        assertThat(ids.stream().map(id -> delivered(id).get("data")))
                .containsExactly("0", "1", "2", "3", "4", "5", "6");
    }

    @Test
    void errorsAreReadAFewAtATime() {
        gateway =
                withAdminToken().with(source("shop", "payload: body,", BROKEN)).spawn();
        park("shop");
        // Together they are larger than the gateway's heap.
        String padding = postgres == null ? "hex(zeroblob(450000))" : "repeat('0', 900000)";
        insertOldRows("jobs", "parked", 300);
        store.execute(
                "UPDATE forebay.outbox SET error = '{\"type\":\"' || " + padding + " || '\"}' WHERE error IS NULL");

        assertThat(answer(gateway, "POST /outbox/retry").get("refused").toString())
                .contains("\"expression_failed\":1", "route_gone");
    }

    @Test
    void aBodyAtTheLimitOfNestingIsRoutedAgain() {
        start(source("shop", "", BROKEN));
        String id = park(Hook.json("/hooks/shop", "{\"total\":1,\"card\":" + "[".repeat(499) + "]".repeat(499) + "}"));
        reload(source("shop", "", MENDED));

        answer(gateway, "POST " + pathOf(id) + "/retry");

        assertThat(delivered(id)).containsEntry("data", "{\"total\":1}");
    }

    @Test
    void aRowCanBeNamedByItsBacklogsNumber() {
        start(source("shop", "", BROKEN));
        String id = park("shop");
        String retry = "POST " + pathOf(id).replace("/jobs/", "/jobs:1/") + "/retry";
        assertThat(ask(gateway, retry).outcome()).isEqualTo("409 expression_failed");
        reload(source("shop", "", MENDED));

        answer(gateway, retry);

        assertThat(delivered(id)).containsEntry("data", "{\"total\":1.10}");
    }

    @Test
    void retriesAtOnceMakeEachJobOnce() {
        start(source("shop", "", BROKEN));
        List<String> ids = Stream.generate(() -> park("shop")).limit(40).toList();
        reload(source("shop", "", MENDED));

        List<CompletableFuture<JsonNode>> retries = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> answer(gateway, "POST /outbox/retry"), work -> new Thread(work).start()))
                .limit(2)
                .toList();

        int changed = retries.stream()
                .mapToInt(reply -> reply.join().get("changed").asInt())
                .sum();
        assertThat(changed
                        + answer(gateway, "POST /outbox/retry").get("changed").asInt())
                .isEqualTo(40);
        ids.forEach(id -> assertThat(delivered(id)).containsEntry("data", "{\"total\":1.10}"));
    }

    @Test
    void aDamagedRowGetsNoNewChecksum() {
        assumeTrue(postgres == null, "only a disk has checksums");
        start(source("shop", "", BROKEN));
        String path = pathOf(park("shop"));
        store.execute("UPDATE forebay.outbox SET checksum = checksum + 1");
        reload(source("shop", "", MENDED));

        assertThat(ask(gateway, "POST " + path + "/retry").body()).contains("route_gone", "damaged");

        assertThat(retry("")).isEqualTo("changed=0 routed=0 raw=0 refused={\"route_gone\":1}");
    }

    @Test
    @NeedsPostgres("the disk is its spare")
    void aSparesRowIsRoutedAgainOnTheDiskOrOnceItHasMoved() {
        FaultProxy toPostgres = stack.proxyTo(postgres);
        setup = withAdminToken().postgres(toPostgres.url()).withDisk().with(source("shop", "payload: body,", BROKEN));
        gateway = setup.start();
        toPostgres.cut();
        gateway.awaitMetric(0, "forebay_postgres_up");
        String onDisk = park("shop");
        String moved = park("shop");
        reload(source("shop", "payload: body,", "{ queue: jobs, when: 'error(\"still\")' }"));
        assertThat(retry("")).isEqualTo("changed=0 routed=0 raw=0 refused={\"expression_failed\":2}");
        reload(source("shop", "payload: body,", "{ queue: jobs, " + ECHO + " }"));

        assertThat(retry("id=" + onDisk)).isEqualTo("changed=1 routed=1 raw=0 refused={}");
        toPostgres.restore();
        eventually(() -> assertThat(postgres.outbox("parked")).containsExactly(moved));
        assertThat(answer(gateway, "GET " + pathOf(moved)).get("error").asText())
                .contains("still");
        answer(gateway, "POST " + pathOf(moved) + "/retry");

        for (String id : List.of(onDisk, moved)) {
            assertThat(delivered(id).get("data")).contains("\"region\":\"eu\"").doesNotContain("a secret");
        }
    }

    private static String source(String name, String settings, String route) {
        return "sources: { %s: { provider: none, eventType: .type, %s routes: [%s] } }"
                .formatted(name, settings, route);
    }

    private void start(String yaml) {
        setup = withAdminToken()
                .with("{ server: { expressionTimeout: 600ms }, queues: { jobs: { keepExpired: forever } } }")
                .with(yaml);
        gateway = setup.start();
    }

    private void reload(String yaml) {
        setup.with(yaml).reload(gateway);
    }

    private Reply send(String source) {
        return Hook.json("/hooks/" + source, EVENT).sendTo(gateway);
    }

    private String park(String source) {
        return park(Hook.json("/hooks/" + source, EVENT));
    }

    /** Gives the row's id. */
    private String park(Hook hook) {
        Reply reply = hook.with("X-Region", "eu").sendTo(gateway);
        assertThat(reply.outcome()).startsWith("200 parked");
        List<String> ids = answer(gateway, "GET /outbox?state=parked").findValuesAsText("id");
        return ids.get(ids.size() - 1);
    }

    private String retry(String query) {
        return fields(answer(gateway, "POST /outbox/retry?" + query), "changed", "routed", "raw", "refused");
    }

    private Map<String, String> delivered(String id) {
        eventually(() -> assertThat(redis.job("jobs", id)).isNotEmpty());
        return redis.job("jobs", id);
    }
}
