package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.RunningGateway;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryEraseIT extends HistoryTest {
    private static final String ADA = "{'text':'ada@example.com'}";

    @Test
    void aCustomersEventsLeaveHistoryAndEveryKindOfQueue() {
        RunningGateway gateway = withHistory().with("""
            queues: { q: { type: redisq }, later: { defaults: { delay: 60000 } }, small: { maxJobSize: 1 } }
            sources: { open: { routes: [{ queue: jobs }, { queue: q }, { queue: events }, { queue: later }, { queue: small }] } }""").start();
        String ref = refOf(post(gateway, "open", "{'id':'done','to':'ada@example.com'}"));
        post(gateway, "open", "{'id':'other','to':'bob@example.com'}");
        stack.bullMq("jobs").work().finish();
        replay(gateway, "{'id':'done'}");
        eventually(() -> assertThat(show(gateway, ref).findValuesAsText("state"))
                .filteredOn("completed"::equals)
                .hasSize(2));
        post(gateway, "open", "{'id':'done','to':'ada@example.com'}");
        post(gateway, "github", "{'to':'ada@example.com'}");

        assertThat(fields(erase(gateway, "{'text':'ada@example.com','dryRun':true}"), "matched", "erased"))
                .isEqualTo("matched=3 erased=0");
        assertThat(everything()).contains("ada@");
        assertThat(fields(erase(gateway, ADA), "matched", "erased", "removedJobs", "unreached", "pendingJobs", "more"))
                .isEqualTo("matched=3 erased=3 removedJobs=11 unreached=[] pendingJobs=0 more=false");

        assertThat(everything()).doesNotContain("ada@");
        assertThat(ask(gateway, "GET /events/" + ref).outcome()).isEqualTo("404 unknown_event");
        JsonNode other = show(gateway, events(gateway, "").get(0).get("ref").asText());
        assertThat(other.at("/body/to").asText()).isEqualTo("bob@example.com");
        assertThat(other.findValuesAsText("state"))
                .containsExactly("completed", "waiting", "streamed", "delayed", "parked");
        assertThat(redis.streamed("events")).hasSize(1);
    }

    @Test
    void anActiveJobIsReportedAndRemovedOnceItHasFinished() {
        RunningGateway gateway = withHistory().sweepingOften().start();
        BullMq worker = stack.bullMq("jobs");
        String ref = refOf(post(gateway, "open", "{'to':'ada@example.com'}"));
        String id = redis.waiting("jobs").get(0);
        worker.take();

        JsonNode erased = erase(gateway, ADA);
        assertThat(fields(erased.at("/unreached/0"), "ref", "queue", "id", "reason"))
                .isEqualTo("ref=\"%s\" queue=\"jobs\" id=\"%s\" reason=\"active\"".formatted(ref, id));
        assertThat(stored()).doesNotContain("ada@");
        assertThat(fields(erase(gateway, ADA), "matched", "pendingJobs")).isEqualTo("matched=0 pendingJobs=1");
        worker.completeTaken();

        eventually(
                () -> assertThat(erase(gateway, ADA).get("pendingJobs").asInt()).isZero());
        assertThat(everything()).doesNotContain("ada@");
    }

    @Test
    void withRedisDownRowsGoAtOnceAndJobsWhenItIsBack() {
        FaultProxy toRedis = stack.proxyTo(redis);
        RunningGateway gateway =
                withHistory().withDisk().sweepingOften().redis(toRedis.url()).start();
        post(gateway, "open", "{'id':'queued','to':'ada@example.com'}");
        cutOff(gateway, toRedis);
        post(gateway, "open", "{'id':'deferred','to':'ada@example.com'}");

        JsonNode erased = erase(gateway, ADA);
        assertThat(fields(erased, "erased", "removedJobs")).isEqualTo("erased=2 removedJobs=1");
        assertThat(erased.findValuesAsText("reason")).containsExactly("unavailable");
        assertThat(postgres.outboxSize()).isZero();
        toRedis.restore();

        eventually(() -> assertThat(everything()).doesNotContain("ada@"));
    }

    @Test
    void anotherEventsJobIsSparedAlthoughItHasTheId() {
        RunningGateway gateway = withHistory()
                .with("sources: { open: { routes: [{ queue: jobs, optsFrom: '{ jobId: .cart }' }] } }")
                .start();
        post(gateway, "open", "{'id':'a','cart':'c1'}");
        redis.call("DEL", "bull:jobs:c1", "bull:jobs:wait");
        awaitClock(System.currentTimeMillis() + 5);
        post(gateway, "open", "{'id':'b','cart':'c1'}");
        post(gateway, "open", "{'id':'b','cart':'c1'}");

        assertThat(fields(erase(gateway, "{'id':'a'}"), "erased", "removedJobs"))
                .isEqualTo("erased=1 removedJobs=0");
        assertThat(fields(erase(gateway, "{'outcome':'duplicate'}"), "erased", "removedJobs"))
                .isEqualTo("erased=1 removedJobs=0");
        assertThat(redis.waiting("jobs")).containsExactly("c1");
        for (String faulty : List.of("{}", "{'dryRun':false}", "{'source':'open','id':null}", "{'text':''}")) {
            assertThat(order(gateway, "erase", faulty).outcome()).as(faulty).isEqualTo("400 bad_request");
        }
        assertThat(ids(gateway, "")).containsExactly("b");
    }

    @Test
    void aDuplicateThatBullMqKeepsToRunLaterIsErasedAndItsOwnerSpared() {
        RunningGateway gateway = withHistory()
                .with(
                        "sources: { open: { dedup: false, routes: [{ queue: jobs, opts: { deduplication: { id: sync, keepLastIfActive: true } } }] } }")
                .start();
        post(gateway, "open", "{'to':'bob@example.com'}");
        stack.bullMq("jobs").take();
        assertThat(post(gateway, "open", "{'to':'ada@example.com'}").outcome()).isEqualTo("200 duplicate");

        assertThat(fields(erase(gateway, ADA), "removedJobs", "unreached")).isEqualTo("removedJobs=1 unreached=[]");
        assertThat(everything()).contains("bob@").doesNotContain("ada@");
    }

    @Test
    void aJobThatItsWorkerHasRemovedCostsNoSearchOfRedis() {
        RunningGateway gateway = withHistory().with(REMOVE_FINISHED_JOBS).start();
        post(gateway, "open", "{'to':'ada@example.com'}");
        stack.bullMq("jobs").work().finish();

        assertThat(fields(erase(gateway, ADA), "erased", "removedJobs")).isEqualTo("erased=1 removedJobs=0");
        assertThat(redis.timesRun("scan")).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplayThatOverlapsAnErasureLeavesNoJob(boolean replayEndsLast) {
        RunningGateway gateway = withHistory().sweepingOften().start();
        post(gateway, "open", "{'to':'ada@example.com'}");
        gateway.awaitMetric(1, "forebay_history_recorded_total");
        Runnable release = hold(replayEndsLast ? "UPDATE" : "DELETE");
        Runnable replay = () -> replay(gateway, "{}");
        Runnable erase = () -> erase(gateway, ADA);

        CompletableFuture<Void> held = CompletableFuture.runAsync(replayEndsLast ? replay : erase);
        postgres.awaitHeldInsert();
        (replayEndsLast ? erase : replay).run();
        assertThat(redis.waiting("jobs")).hasSize(1);
        release.run();
        held.join();

        eventually(() -> assertThat(everything()).doesNotContain("ada@"));
    }

    @Test
    void aJobThatGotAnotherIdFromItsRetryIsStillReached() {
        String route = "sources: { open: { routes: [{ queue: jobs, optsFrom: '{ jobId: .cart }', data: '%s' }] } }";
        GatewaySetup setup = withHistory().with(route.formatted("{ to: (.to + 1) }"));
        RunningGateway gateway = setup.start();
        assertThat(post(gateway, "open", "{'cart':'c1','to':'ada@example.com'}").outcome())
                .isEqualTo("200 parked");
        setup.with(route.formatted("{ to }")).reload(gateway);
        answer(gateway, "POST /outbox/retry");
        postgres.awaitEmptyOutbox();
        assertThat(redis.waiting("jobs")).containsExactly("c1");

        assertThat(erase(gateway, ADA).get("removedJobs").asInt()).isOne();
        assertThat(everything()).doesNotContain("ada@");
    }

    @Test
    void aRecoveryThatOverlapsAnErasureLeavesNoJob() {
        RunningGateway gateway = withRefusal();

        whileARecoveryIsHeld(gateway, () -> erase(gateway, ADA));

        eventually(() -> assertThat(everything()).doesNotContain("ada@"));
    }

    @Test
    void aRecoveryKeepsItsJobIfItsEventIsEvictedMeanwhile() {
        RunningGateway gateway = withRefusal();

        whileARecoveryIsHeld(
                gateway,
                () -> postgres.execute("DELETE FROM forebay.history_events; DELETE FROM forebay.history_chunks"));

        assertThat(erase(gateway, ADA).get("pendingJobs").asInt()).isZero();
        assertThat(redis.waiting("jobs")).hasSize(1);
    }

    @Test
    void aRetriedJobThatBullMqKeptToRunLaterIsStillReached() {
        String source = """
            sources: { open: { dedup: false, routes: [
              { queue: jobs, data: '%s', optsFrom: '{ deduplication: { id: "sync", keepLastIfActive: true } }' }] } }""";
        GatewaySetup setup = withHistory().with(source.formatted("{ to: (.to | ascii_downcase) }"));
        RunningGateway gateway = setup.start();
        post(gateway, "open", "{'to':'bob@example.com'}");
        BullMq worker = stack.bullMq("jobs");
        worker.take();
        assertThat(post(gateway, "open", "{'to':['ada@example.com']}").outcome())
                .isEqualTo("200 parked");
        setup.with(source.formatted("{ to }")).reload(gateway);
        answer(gateway, "POST /outbox/retry");
        postgres.awaitEmptyOutbox();
        worker.completeTaken();
        assertThat(waitingData("jobs").toString()).contains("ada@");

        assertThat(erase(gateway, ADA).get("removedJobs").asInt()).isOne();
        assertThat(everything()).doesNotContain("ada@");
    }

    @Test
    void aRowStaysParkedWhileHistoryCannotLearnItsNewId() {
        FaultProxy toPostgres = stack.proxyTo(postgres);
        String route = "sources: { open: { routes: [{ queue: jobs, optsFrom: '{ jobId: .cart }', data: '%s' }] } }";
        GatewaySetup setup = withHistory().postgres(toPostgres.url()).withDisk().with(route.formatted("error(.to)"));
        RunningGateway gateway = setup.start();
        toPostgres.cut();
        gateway.awaitMetric(0, "forebay_postgres_up");
        post(gateway, "open", "{'cart':'c1','to':'ada@example.com'}");
        post(gateway, "open", "{'to':'bob@example.com'}");
        setup.with(route.formatted("{ to }")).reload(gateway);

        assertThat(fields(answer(gateway, "POST /outbox/retry"), "changed", "refused"))
                .isEqualTo("changed=1 refused={\"unavailable\":1}");

        toPostgres.restore();
        eventually(() -> assertThat(postgres.outbox("parked")).hasSize(1));
        eventually(() -> {
            ask(gateway, "POST /outbox/retry");
            assertThat(redis.waiting("jobs")).hasSize(2).contains("c1");
        });
        postgres.awaitEmptyOutbox();
        assertThat(erase(gateway, ADA).get("removedJobs").asInt()).isOne();
    }

    @Test
    void aRetryThatGivesManyNewIdsOverASlowLinkEndsItsPageEarly() {
        FaultProxy toPostgres = stack.proxyTo(postgres);
        String route = "sources: { open: { routes: [{ queue: jobs, optsFrom: '{ jobId: .id }', data: '%s' }] } }";
        GatewaySetup setup = withHistory().postgres(toPostgres.url()).with(route.formatted("error(.id)"));
        RunningGateway gateway = setup.start();
        for (int n = 0; n < 100; n++) {
            post(gateway, "open", "{'id':'e" + n + "'}");
        }
        // This warms the expressions up, so that they do not end the page themselves.
        answer(gateway, "POST /outbox/retry");
        setup.with(route.formatted("{ id }")).reload(gateway);
        toPostgres.delay(Duration.ofMillis(40));

        JsonNode page = answer(gateway, "POST /outbox/retry");

        assertThat(page.get("changed").asInt()).isBetween(1, 64);
        assertThat(page.get("more").asBoolean()).isTrue();
    }

    /** Its one event was refused for a secret that is now mended. */
    private RunningGateway withRefusal() {
        GatewaySetup setup = withHistory().sweepingOften().with("sources: { github: { secrets: [wrong] } }");
        RunningGateway gateway = setup.start();
        fromGitHub("github", "a", "{\"to\":\"ada@example.com\"}").sendTo(gateway);
        assertThat(events(gateway, "outcome=refused")).hasSize(1);
        setup.with("sources: { github: { secrets: ['" + GitHub.SECRET + "'] } }")
                .reload(gateway);
        return gateway;
    }

    /** Acts once the recovery has made its job, and before history knows of that. */
    private void whileARecoveryIsHeld(RunningGateway gateway, Runnable action) {
        Runnable release = hold("UPDATE");
        CompletableFuture<Void> held = CompletableFuture.runAsync(() -> replay(gateway, "{'outcome':'refused'}"));
        postgres.awaitHeldInsert();
        action.run();
        assertThat(redis.waiting("jobs")).hasSize(1);
        release.run();
        held.join();
    }

    /** Such statements on the events wait until the result is run. */
    private Runnable hold(String statement) {
        return postgres.hold("BEFORE " + statement + " ON forebay.history_events");
    }

    private String everything() {
        StringBuilder text =
                new StringBuilder(stored()).append(postgres.texts("SELECT encode(data, 'escape') FROM forebay.outbox"));
        for (String key : redis.texts("KEYS", "*")) {
            switch (redis.call("TYPE", key).toString()) {
                case "hash" -> text.append(redis.texts("HVALS", key));
                case "stream" -> text.append(redis.entries(key));
                default -> {}
            }
        }
        return text.toString();
    }
}
