package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.body.Form;
import dev.forebay.config.sender.Algorithm;
import dev.forebay.fixture.Child;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.Jobs;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.PushEndpoint;
import dev.forebay.fixture.PushEndpoint.Push;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.webhook.request.Hmacs;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** A developer who has the public port's URL and a token, and nothing else. */
class LaptopIT extends SplitTest {
    private static final String MINE = "{\"shop\":\"test\"}";

    @Test
    void aClientReachesOnlyItsOwnSplitsAndTheOperatorSeesWhoseTheyAre() {
        GatewaySetup setup = withDevelopers();
        RunningGateway gateway = setup.start();
        JsonNode split = open(gateway, "jobs", "'when':'true'");
        String id = split.get("id").asText();

        assertThat(doAs("bob", gateway, "GET", "").get("splits")).isEmpty();
        for (String request : List.of(
                "DELETE /" + id,
                in(split, "renew"),
                in(split, "resume"),
                in(split, "lease"),
                in(split, "ack"),
                in(split, "request"))) {
            assertThat(askAs("bob", gateway, request, "").outcome()).as(request).isEqualTo("404 unknown_split");
        }
        assertThat(askAs("bob", gateway, "POST", "{'queue':'events','mirror':true}")
                        .outcome())
                .isEqualTo("403 forbidden");
        assertThat(askAs("ann", gateway, "POST", "{'queue':'events','when':'true'}")
                        .body())
                .contains("can be mirrored");
        assertThat(fields(answer(gateway, "GET /status").at("/splits/0"), "owner", "ownerPort"))
                .isEqualTo("owner=\"ann\" ownerPort=\"public\"");

        setup.with("clients: { ann: { split: [events] } }").reload(gateway);
        assertThat(askAs("ann", gateway, in(split, "lease"), "").outcome()).isEqualTo("403 forbidden");
        assertThat(askAs("ann", gateway, in(split, "renew"), "").outcome()).isEqualTo("403 forbidden");
        answer(gateway, "DELETE /splits/" + id);
        assertThat(answer(gateway, "GET /audit?id=" + id).get("records"))
                .map(record -> record.get("action").asText() + " by "
                        + record.get("who").asText() + " of "
                        + record.at("/result/owner").asText())
                .containsExactly("endSplit by admin.token of ann", "openOwnSplit by ann of ann");
    }

    @Test
    void oneClientCannotTakeAllTheSplits() {
        RunningGateway gateway = withDevelopers().start();
        postgres.execute("""
                INSERT INTO forebay.splits (id, queue, filter, lease_millis, drain_millis, lease_until, owner, is_of_client)
                SELECT n, 'jobs', '{"when":"false"}', 1, 1, now() + interval '1h', 'ann', true FROM generate_series(1, 10) n""");

        assertThat(askAs("ann", gateway, "POST", "{'queue':'jobs','mirror':true}")
                        .outcome())
                .isEqualTo("409 too_many_splits");
        doAs("bob", gateway, "POST", "{'queue':'jobs','mirror':true}");
    }

    @Test
    void aWebhookArrivesAsItCameUnderTheLocalSecret() {
        RunningGateway gateway = withDevelopers()
                .environment("WEBHOOK_SECRET", "deployed")
                .with("sources: { open: { provider: none, methods: [PUT], routes: [{ queue: jobs }] } }")
                .start();
        PushEndpoint local = PushEndpoint.create(stack);
        Child laptop = laptop(
                "ann", gateway, "jobs --match shop=test --to %s --secret %s".formatted(local.url(), GitHub.SECRET));
        String body = "{ \"shop\" : \"test\", \"n\": 9007199254740993.10, \"é\": \"\\u00e9\" }";
        String signature =
                "sha256=" + HexFormat.of().formatHex(Hmacs.of(Algorithm.SHA256, "deployed".getBytes(UTF_8), body));

        assertThat(GitHub.push(gateway, "github", body, signature).status()).isEqualTo(200);
        gateway.http()
                .send(
                        "PUT",
                        "/hooks/open?a=1&a=%C3%A9",
                        "shop=test&to=a%26b".getBytes(UTF_8),
                        "Content-Type",
                        Form.MEDIA_TYPE);

        List<Push> got = local.awaitPushes(2);
        assertThat(got.get(0).body()).isEqualTo(body);
        assertThat(got.get(0).headers())
                .containsEntry("x-github-event", "push")
                .containsEntry("x-hub-signature-256", "sha256=" + GitHub.sign(body));
        assertThat(got.get(1).request().method() + " " + got.get(1).uri() + " "
                        + got.get(1).body())
                .isEqualTo("PUT /jobs?key=in-the-url&a=1&a=%C3%A9 shop=test&to=a%26b");
        eventually(() -> assertThat(laptop.output())
                .containsPattern("Z  \\S+  push  200  \\d+ ms\n")
                .doesNotContain(GitHub.SECRET));
    }

    @Test
    void aFailedReplyFailsAnAttemptAndAGoodOneIsTheResult() {
        RunningGateway gateway = withDevelopers().start();
        PushEndpoint local = PushEndpoint.create(stack);
        local.handleWith(push -> push.answer(push.job().get("attempt").asInt() == 2 ? 200 : 503, "{\"said\":1}"));
        Child laptop = laptop(
                "ann", gateway, "jobs --match shop=test --to %s --print --drain-timeout 0s".formatted(local.url()));

        String twice =
                gateway.add("jobs", job("twice", MINE, "{\"attempts\":2}")).id();
        String once = add(stack.bullMq("incoming"), "once", Map.of("shop", "test"), Map.of());

        eventually(() -> assertThat(laptop.output())
                .containsPattern("twice  503  \\d+ ms  \\Q" + MINE)
                .containsPattern("twice  200  \\d+ ms  attempt 2")
                .contains("once  503"));
        assertThat(gateway.answer("GET /jobs/jobs/" + twice).get("returnvalue")).hasToString("{\"said\":1}");
        laptop.signal("TERM");
        eventually(() ->
                assertThat(redis.texts("ZRANGE", "bull:jobs:failed", 0, -1)).containsExactly(once));
        assertThat(redis.job("jobs", once))
                .containsEntry("failedReason", "The split's local URL answered 503: {\"said\":1}");
        assertThat(redis.waiting("jobs")).isEmpty();
    }

    @Test
    void aReplyThatCannotBeAResultStillCompletesItsJob() {
        RunningGateway gateway = withDevelopers().start();
        PushEndpoint local = PushEndpoint.create(stack);
        local.handleWith(push -> push.answer(200, push.name().equals("odd") ? "1e999999999999" : "x".repeat(70_000)));
        Child laptop = laptop("ann", gateway, "jobs --when true --to %s --secret plain".formatted(local.url()));

        List<String> ids =
                gateway.add("jobs", Jobs.array(job("odd"), job("long"))).ids();

        eventually(() ->
                assertThat(laptop.output()).contains("odd  200", "long  200").containsOnlyOnce("go unsigned"));
        for (String id : ids) {
            assertThat(laptop.output()).contains(id + " is beyond the limits of a result");
            assertThat(gateway.answer("GET /jobs/jobs/" + id).get("state").asText())
                    .isEqualTo("completed");
        }
    }

    @Test
    void anOperatorsCommandIsNotMisledByAProducersToken() {
        RunningGateway gateway = withDevelopers().start();
        PushEndpoint local = PushEndpoint.create(stack);
        Map<String, String> both = Map.of("FOREBAY_TOKEN", RunningGateway.TOKEN, "FOREBAY_ADMIN_TOKEN", ADMIN_TOKEN);
        Child command = command(both, gateway.admin().port(), "jobs --when true --to " + local.url());

        gateway.add("jobs", job("work"));

        eventually(() -> assertThat(command.output()).contains("work  200"));
        assertThat(answer(gateway, "GET /splits").at("/splits/0/ownerPort").asText())
                .isEqualTo("admin");
    }

    @Test
    void aJobWaitsForTheLocalServerAndKeepsItsLeaseWhileThatWorks() {
        RunningGateway gateway = withDevelopers()
                .with("queues: { jobs: { consume: { lease: 1s } } }")
                .start();
        PushEndpoint local = PushEndpoint.create(stack);
        local.handleWith(push -> {});
        local.close();
        Child laptop = laptop("ann", gateway, "jobs --match shop=test --to " + local.url());
        String id = gateway.add("jobs", job("work", MINE, "{}")).id();
        eventually(() -> assertThat(laptop.output()).contains(id + " waits, since the local URL cannot be reached"));

        local.start();
        Push push = local.awaitPushes(1).get(0);
        awaitClock(push.at() + 1500);
        push.answer(200, "");

        eventually(() -> assertThat(fields(gateway.answer("GET /jobs/jobs/" + id), "state", "attemptsMade"))
                .isEqualTo("state=\"completed\" attemptsMade=1"));
        assertThat(local.pushes()).hasSize(1);
    }

    @Test
    void aClosedLaptopsJobsReturnAndItsCopiesGo() {
        RunningGateway gateway = withDevelopers().start();
        PushEndpoint local = PushEndpoint.create(stack);
        local.handleWith(push -> {});
        Child split =
                laptop("ann", gateway, "jobs --when true --to %s --lease 4s --drain-timeout 0s".formatted(local.url()));
        Child mirror =
                laptop("bob", gateway, "jobs --mirror --to %s --lease 4s --drain-timeout 0s".formatted(local.url()));
        List<String> ids = gateway.add("jobs", Jobs.times(3, job("work"))).ids();
        local.awaitPushes(2);

        split.signal("STOP");
        mirror.signal("STOP");
        eventually(
                () -> assertThat(answer(gateway, "GET /splits").get("splits")).isEmpty());

        assertThat(redis.waiting("jobs")).isEqualTo(ids);
        assertThat(redis.texts("KEYS", "bull:jobs-*")).isEmpty();
        split.signal("CONT");
        assertThat(split.awaitExit()).isZero();
        assertThat(split.output()).contains("The split has ended");
    }

    @Test
    void printingAloneLeavesASplitsJobsToReturn() {
        RunningGateway gateway = withDevelopers()
                .with("queues: { jobs: { consume: { lease: 1s } } }")
                .start();
        Child laptop = laptop("ann", gateway, "jobs --match shop=test --print --json --drain-timeout 0s");
        List<String> ids =
                gateway.add("jobs", Jobs.times(120, job("work", MINE, "{}"))).ids();
        Supplier<List<String>> printed = () -> laptop.output()
                .lines()
                .filter(line -> line.startsWith("{"))
                .map(line -> Jsons.parse(line).get("id").asText())
                .toList();
        eventually(() -> assertThat(printed.get()).isEqualTo(ids));
        assertThat(redis.waiting("jobs")).isEmpty();

        laptop.signal("TERM");

        eventually(() -> assertThat(redis.waiting("jobs")).isEqualTo(ids));
    }

    @Test
    void aStreamIsMirroredWithItsAttempts() {
        RunningGateway gateway = withDevelopers()
                .with("queues: { events: { consume: { attempts: 2, backoff: { delay: 10ms } } } }")
                .start();
        PushEndpoint local = PushEndpoint.create(stack);
        local.handleWith(push -> push.answer(push.job().get("attempt").asInt() == 1 ? 500 : 204, ""));
        Child laptop = laptop("ann", gateway, "events --mirror --match shop=test --to " + local.url());

        String other = gateway.add("events", job("other")).id();
        String id = gateway.add("events", job("paid", MINE, "{}")).id();

        eventually(() -> assertThat(laptop.output())
                .contains(id + "  paid  500", id + "  paid  204")
                .doesNotContain(other));
        assertThat(redis.streamed("events")).containsExactly(other, id);
    }

    @Test
    void aSecretThatCannotSignEndsTheCommandAndCostsNoAttempt() {
        RunningGateway gateway = withDevelopers()
                .with("sources: { plain: { provider: basic, secrets: ['a:b'], routes: [{ queue: jobs }] } }")
                .start();
        PushEndpoint local = PushEndpoint.create(stack);
        Child laptop = laptop(
                "ann",
                gateway,
                "jobs --when true --to %s --secret colonless --drain-timeout 0s".formatted(local.url()));

        gateway.http().post("/hooks/plain", "{}", "Authorization", "Basic YTpi");

        assertThat(laptop.awaitExit()).isOne();
        assertThat(laptop.output())
                .contains("cannot sign for the source plain. It must be user:password")
                .doesNotContain("colonless");
        eventually(() -> assertThat(redis.waiting("jobs")).hasSize(1));
        assertThat(local.pushes()).isEmpty();
    }
}
