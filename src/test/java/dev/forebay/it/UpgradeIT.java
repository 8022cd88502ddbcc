package dev.forebay.it;

import static dev.forebay.fixture.Jobs.array;
import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.throughout;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewayProcess;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.Release;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Both stores as an earlier release leaves them, made by that release. */
@DefaultTimeouts
class UpgradeIT extends BacklogTest {
    private static final String QUEUES = """
            clients: { tests: { manage: ['*'], consume: ['*'] } }
            queues:
              jobs: { defaults: { removeOnComplete: true } }
              events: { consume: { lease: 1h } }
              batched: { type: stream, outbox: always }
              replayed: { type: stream, outbox: always }
              unsent: { type: stream, outbox: always }
              kept: { maxAge: 1d, keepExpired: forever, maxJobSize: 1KB, holdDelaysOver: 0s }
              grouped: { maxWaiting: 10, groups: {} }
              shared: {}
            """;

    @Test
    void everythingThatFormat1StoredCarriesOn() {
        FaultProxy network = stack.proxyTo(redis);
        GatewayProcess old = withAdminToken()
                .with(QUEUES)
                .redis(network.url())
                .running(Release.FORMAT_1)
                .spawn();
        String keyed = old.addWithKey("events", job("keyed"), "key").id();
        String receipt = old.answer("POST /events/consumer-groups/readers/lease", "{}")
                .at("/events/0/receipt")
                .asText();
        String split = old.admin()
                .post(
                        "/admin/v1/splits",
                        "{\"queue\":\"shared\",\"when\":\"true\",\"drainTimeout\":\"0s\"}",
                        "Authorization",
                        "Bearer " + ADMIN_TOKEN)
                .json()
                .get("id")
                .asText();
        String diverted = old.add("shared", job("work")).id();
        old.answer("POST /grouped/groups/held/hold", "{\"duration\":\"1h\"}");
        String held =
                old.add("grouped", job("work", "{\"group\":{\"id\":\"held\"}}")).id();
        String scheduled = old.add("kept", job("work", "{\"delay\":3600000}")).id();
        insertOldRows("kept", "parked", 1);
        insertOldRows("kept", "expired", 1);

        // The batches that meet a fault must find their script loaded.
        String replayed = old.add("replayed", job("first")).id();
        eventually(() -> assertThat(redis.streamed("replayed")).containsExactly(replayed));
        eventually(() -> assertThat(postgres.outbox("pending")).doesNotContain(replayed));

        // One open batch has reached Redis, and the other is still on its way.
        answer(old, "POST /queues/batched/pause");
        answer(old, "POST /queues/unsent/pause");
        List<String> batched = old.add("batched", times(3, job("in-a-batch"))).ids();
        List<String> unsent = old.add("unsent", times(3, job("on-its-way"))).ids();
        Fault lostReply = network.swallowReplyTo("in-doubt").thenCut();
        String inDoubt = old.add("jobs", job("in-doubt")).id();
        lostReply.awaitReply();
        String pending = old.add("jobs", job("work")).id();
        assertThat(old.addWithKey("events", job("repeat"), "key").status()).isEqualTo(202);
        postgres.execute("""
                INSERT INTO forebay.drains (queue, owner, lease_until) VALUES ('jobs', 'dead', 'infinity'), ('events', 'dead', 'infinity')
                ON CONFLICT (queue) DO UPDATE SET owner = 'dead', lease_until = 'infinity'
                """);
        Fault unanswered = network.swallowReplyTo("in-a-batch").thenCut();
        answer(old, "POST /queues/batched/resume");
        network.restore();
        unanswered.awaitReply();
        postgres.execute("UPDATE forebay.drains SET owner = 'dead', lease_until = 'infinity' WHERE queue = 'batched'");
        Fault late = network.holdWriteOf("on-its-way").thenCut();
        answer(old, "POST /queues/unsent/resume");
        network.restore();
        late.awaitWrite();
        old.kill();
        postgres.execute("UPDATE forebay.drains SET lease_until = now() + interval '2s' WHERE owner = 'dead'");
        assertThat(postgres.texts("SELECT queue FROM forebay.drains WHERE batch_rows IS NOT NULL"))
                .containsExactlyInAnyOrder("batched", "unsent");
        assertThat(postgres.texts("SELECT job_id FROM forebay.outbox WHERE token IS NOT NULL"))
                .containsExactly(inDoubt);
        BullMq worker = stack.bullMq("jobs").work();
        assertThat(worker.finishedIds()).containsExactly(inDoubt);

        RunningGateway gateway =
                withAdminToken().with(QUEUES).with("history: {}").start();

        eventually(() -> assertThat(postgres.outbox("pending")).containsExactly(held));
        late.deliver();
        assertThat(worker.finishedIds()).containsExactly(inDoubt, pending);
        assertThat(redis.streamed("batched")).isEqualTo(batched);
        assertThat(redis.streamed("unsent")).isEqualTo(unsent);
        Reply repeat = gateway.addWithKey("events", job("repeat"), "key");
        assertThat(repeat.id()).isEqualTo(keyed);
        gateway.answer("POST /events/consumer-groups/readers/ack", "{\"receipts\":[\"" + receipt + "\"]}");
        assertThat(redis.call("XPENDING", "events", "readers").get(0).toLong()).isZero();

        assertThat(redis.waiting("shared")).isEmpty();
        answer(gateway, "DELETE /splits/" + split);
        gateway.answer("DELETE /grouped/groups/held/hold");
        gateway.answer("POST /kept/jobs/" + scheduled + "/promote");
        answer(gateway, "POST /outbox/retry?force=true");
        postgres.awaitEmptyOutbox();
        eventually(() -> assertThat(redis.waiting("shared")).containsExactly(diverted));
        assertThat(redis.waiting("grouped")).containsExactly(held);
        assertThat(redis.waiting("kept")).containsExactlyInAnyOrder(scheduled, "parked-1", "expired-1");
        assertThat(redis.streamed("events")).containsExactly(keyed);

        GitHub.push(gateway, "github", "{}");
        assertThat(answer(gateway, "GET /events").findValuesAsText("outcome")).containsExactly("accepted");
    }

    @Test
    void anOldReplicaGivesAMirrorNoJobOfTheQueue() {
        GatewayProcess old = withAdminToken().running(Release.FORMAT_1).spawn();
        RunningGateway gateway =
                withAdminToken().with("clients: { tests: { split: [jobs] } }").start();
        gateway.post("/v1/splits", "{\"queue\":\"jobs\",\"mirror\":true,\"when\":\"true\"}");
        eventually(() -> assertThat(answer(old, "GET /status").get("splits")).hasSize(1));

        assertThat(old.add("jobs", job("work")).ids()).isEqualTo(redis.waiting("jobs"));
    }

    @Test
    void aRowThatAFailedExpressionParkedIsRoutedAgain() {
        String route = "sources: { github: { routes: [{ queue: jobs, data: '%s' }] } }";
        GatewayProcess old = withAdminToken()
                .with(route.formatted("{ n: (.n + 1) }"))
                .running(Release.FORMAT_1)
                .spawn();
        assertThat(GitHub.push(old, "github", "{\"n\":\"1\",\"card\":\"4242\"}").outcome())
                .isEqualTo("200 parked");
        old.kill();

        RunningGateway gateway = withAdminToken().with(route.formatted("{ n }")).start();
        answer(gateway, "POST /outbox/retry");

        postgres.awaitEmptyOutbox();
        assertThat(redis.job("jobs", redis.waiting("jobs").get(0))).containsEntry("data", "{\"n\":\"1\"}");
    }

    @Test
    void groupsKeepTheirOrderAndWhatTheyHaveUsedOfTheirLimits() {
        String settings = "maxWaiting: 100, groups: { rateLimit: { max: 2, duration: 1h } }";
        GatewayProcess old = withQueue(settings).running(Release.FORMAT_1).spawn();
        old.add("jobs", array(named("a1", "group: { id: a }"), named("a2", "group: { id: a }")))
                .ids();
        postgres.awaitEmptyOutbox();
        answer(old, "POST /queues/jobs/pause");
        old.add(
                        "jobs",
                        array(
                                named("a3", "group: { id: a }"),
                                named("b2", "group: { id: b, priority: 2 }"),
                                named("b1", "group: { id: b, priority: 1 }"),
                                named("b3", "group: { id: b, priority: 3 }")))
                .ids();
        old.kill();

        answer(withQueue(settings).start(), "POST /queues/jobs/resume");

        eventually(() -> assertThat(postgres.outbox("pending")).containsExactly("a3", "b3"));
        assertThat(redis.waiting("jobs")).containsExactly("a1", "a2", "b1", "b2");
    }

    @Test
    void rowsOfFormat1CountAgainstTheLimitInASharedInsert() {
        String settings = """
                clients: { tests: { publish: [both] } }
                topics: { both: { routes: [{ queue: jobs }, { queue: events }] } }
                queues: { jobs: { outbox: always, maxBacklog: 1 }, events: { outbox: always } }
                """;
        GatewayProcess old =
                withAdminToken().with(settings).running(Release.FORMAT_1).spawn();
        answer(old, "POST /queues/jobs/pause");
        String first = old.add("jobs", job("work")).id();
        RunningGateway gateway = withAdminToken().with(settings).start();

        Reply reply = gateway.http()
                .post("/v1/topics/both/events", "{\"data\":{}}", "Authorization", "Bearer " + RunningGateway.TOKEN);

        assertThat(reply.body()).contains("queue_full");
        eventually(() -> assertThat(postgres.outbox("pending")).containsExactly(first));
        assertThat(redis.streamed("events")).hasSize(1);
    }

    @Test
    void replicasAreReplacedOneByOneUnderTrafficAndFaults() {
        FaultProxy network = stack.proxyTo(redis);
        GatewayProcess old =
                stack.gateway().redis(network.url()).running(Release.FORMAT_1).spawn();
        Traffic toOld = stack.keepTrickling(2, () -> ledger.record(old.add("events", job("work"))));
        toOld.awaitMore(100);
        network.swallowReplyTo("work").thenCut().awaitReply();
        toOld.awaitMore(100);

        network.restore();
        RunningGateway gateway = stack.gateway().redis(network.url()).start();
        Traffic toNew = stack.keepTrickling(2, () -> ledger.record(gateway.add("events", job("work"))));
        for (int round = 0; round < 3; round++) {
            network.swallowReplyTo("work").thenCut().awaitReply();
            toOld.awaitMore(100);
            network.restore();
            toNew.awaitMore(100);
        }
        String id = ledger.record(old.addWithKey("events", job("work"), "key")).id();
        assertThat(gateway.addWithKey("events", job("work"), "key").id()).isEqualTo(id);
        assertThat(toOld.stop()).allMatch(Reply::isAcknowledgement);
        old.terminate();
        old.awaitExit();

        assertThat(toNew.stop()).allMatch(Reply::isAcknowledgement);
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
    }

    @Test
    void backlogThatAnOldReplicaFillsSleepsAsHeldAndWakesWhenThereIsRoom() {
        GatewayProcess old =
                withQueue("maxWaiting: 1").running(Release.FORMAT_1).spawn();
        old.add("jobs", times(2, job("before"))).ids();
        RunningGateway gateway = withQueue("maxWaiting: 1").start();
        eventually(() -> assertThat(postgres.texts("SELECT queue FROM forebay.drains WHERE witness IS NOT NULL"))
                .containsExactly("jobs"));

        old.add("jobs", job("after")).id();

        gateway.awaitMetric(2, "forebay_outbox_pending", "queue=jobs", "cause=held");
        assertThat(names(runsOf(stack.bullMq("jobs").work(), 3))).containsExactly("before", "before", "after");
    }

    @Test
    void recordsArePackedOnceTheLastOldReplicaHasStopped() {
        GatewayProcess old = stack.gateway().running(Release.FORMAT_1).spawn();
        String jobs = times(100, job("work"));
        ledger.record(old.addWithKey("events", jobs, "to the old"));
        RunningGateway gateway = stack.gateway().sweepingOften().start();
        ledger.record(gateway.addWithKey("events", jobs, "to the new"));
        List<String> keys = List.of("to the old", "to the new");

        eventually(() -> assertThat(gateway.log()).contains("are not packed while an older release uses it"));
        throughout(
                ofSeconds(4),
                () -> assertThat(redis.number("ZCARD", "forebay:events:marks")).isEqualTo(200));
        keys.forEach(key -> old.addWithKey("events", jobs, key).ids());

        old.terminate();
        old.awaitExit();
        eventually(() -> assertThat(redis.texts("KEYS", "*marks")).containsExactly("forebay:events:packed-marks"));
        keys.forEach(key -> gateway.addWithKey("events", jobs, key).ids());
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
        assertThat(postgres.texts("SELECT indexname::text FROM pg_indexes WHERE indexname LIKE '%out_of_turn'"))
                .containsExactlyInAnyOrder("outbox_short_keys_out_of_turn", "outbox_former_keys_out_of_turn");
    }

    @Test
    void anOldReplicaKeepsInsertingBesideOneWithTenants() {
        GatewayProcess old = withAdminToken()
                .with(Route.THROUGH_OUTBOX.config)
                .running(Release.FORMAT_1)
                .spawn();
        answer(old, "POST /queues/events/pause");
        Traffic toOld = stack.keepTrickling(2, () -> ledger.record(old.add("events", job("work"))));
        toOld.awaitMore(20);

        RunningGateway gateway = withAdminToken()
                .with(Route.THROUGH_OUTBOX.config)
                .with(TenantTest.SHOPS)
                .with("sources: { shops: { routes: [{ queue: events }] } }")
                .start();
        TenantTest.put(gateway, "acme", "s");
        assertThat(TenantTest.order("acme", "s").sendTo(gateway).outcome()).isEqualTo("200 deferred");
        toOld.awaitMore(20);

        List<Reply> replies = toOld.stop();
        assertThat(replies).allMatch(Reply::isAcknowledgement);
        assertThat(answer(gateway, "GET /outbox/count?tenant=acme").get("count").asInt())
                .isOne();
        assertThat(answer(gateway, "GET /outbox/count?group=default")
                        .get("count")
                        .asInt())
                .isEqualTo(replies.size() + 1);
    }

    @Test
    void roleThatMayOnlyUseTheTablesMayUseTheNewOnes() {
        assertThat(stack.gateway().running(Release.FORMAT_1).run("migrate").code())
                .isZero();
        postgres.execute("""
                DROP ROLE IF EXISTS user_only;
                CREATE ROLE user_only;
                GRANT USAGE ON SCHEMA forebay TO user_only;
                GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA forebay TO user_only
                """);
        assertThat(stack.gateway().run("migrate").code()).isZero();

        RunningGateway gateway = withAdminToken()
                .postgres(postgres.url() + "?options=-c%20role%3Duser_only")
                .with(Route.THROUGH_OUTBOX.config)
                .withDisk()
                .with(TenantTest.SHOPS)
                .with("admin: { token: " + ADMIN_TOKEN + " }")
                .start();
        TenantTest.put(gateway, "acme", "s");
        answer(gateway, "DELETE /sources/shops/tenants/acme");

        ledger.record(gateway.add("events", job("work")));
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
        assertThat(postgres.number("SELECT count(*) FROM forebay.insert_receipts"))
                .isEqualTo(1);
        answer(gateway, "POST /queues/events/pause");
        assertThat(answer(gateway, "GET /audit").findValuesAsText("action"))
                .containsExactly("pauseDrain", "removeTenant", "setTenant");
    }
}
