package dev.forebay.it;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static dev.forebay.fixture.Jobs.array;
import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.eventuallyCalm;
import static dev.forebay.fixture.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.RedisCluster;
import dev.forebay.fixture.RunningGateway;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A group's slots: what takes one, what frees it, and what must not. */
class ConcurrencyIT extends BacklogTest {
    private static final String ONE_AT_A_TIME = "maxWaiting: 100, groups: { concurrency: 1 }";
    private static final String HOLDING = "maxWaiting: 100, groups: { concurrency: 1, onFailure: hold }";
    /** Longer than the slots take to be checked. */
    private static final Duration A_SWEEP = Duration.ofMillis(1500);

    @ParameterizedTest
    @EnumSource(BullMq.Version.class)
    void groupRunsInOrderThroughARetry(BullMq.Version version) {
        RunningGateway gateway = withQueue(
                        ONE_AT_A_TIME + ", defaults: { attempts: 2, backoff: 200, removeOnComplete: true }")
                .start();
        BullMq worker = stack.bullMq(version, "jobs").work(10);

        gateway.add(
                        "jobs",
                        array(IntStream.rangeClosed(1, 8)
                                .mapToObj(n -> of("shop", "e" + n, n == 2 ? 1 : 0))
                                .toArray(String[]::new)))
                .ids();

        assertThat(names(runsOf(worker, 9))).containsExactly("e1", "e2", "e2", "e3", "e4", "e5", "e6", "e7", "e8");
        eventually(() -> assertThat(redis.texts("KEYS", "forebay:*slots*")).isEmpty());
        eventually(() -> assertThat(postgres.number("SELECT count(*) FROM forebay.group_slots"))
                .isZero());
    }

    @Test
    void eachGroupHasItsOwnConcurrencyAcrossGateways() {
        String settings =
                "maxWaiting: 100, groups: { concurrency: 2, overrides: { large: { concurrency: 4 }, rated: { rateLimit: { max: 100 } } } }";
        for (RunningGateway gateway :
                List.of(withQueue(settings).start(), withQueue(settings).start())) {
            for (String group : List.of("slow", "large", "rated")) {
                gateway.add("jobs", times(5, job(group, "{\"group\":{\"id\":\"" + group + "\"}}")))
                        .ids();
            }
        }

        eventually(() -> assertThat(postgres.outboxSize()).isEqualTo(22));
        throughout(
                A_SWEEP,
                () -> assertThat(redis.waiting("jobs").stream()
                                .map(id -> redis.job("jobs", id).get("name")))
                        .containsExactlyInAnyOrder(
                                "slow", "slow", "large", "large", "large", "large", "rated", "rated"));
    }

    enum Ending {
        COMPLETED((test, gateway, bull) -> {
            bull.take();
            bull.completeTaken();
        }),
        CANCELLED((test, gateway, bull) -> gateway.answer("DELETE /jobs/jobs/first")),
        REMOVED((test, gateway, bull) -> bull.queue("remove", "first")),
        CLEANED((test, gateway, bull) ->
                eventually(() -> assertThat(bull.queue("clean", 0, 1, "wait")).hasSize(1))),
        DRAINED((test, gateway, bull) -> bull.queue("drain")),
        OBLITERATED((test, gateway, bull) -> {
            bull.take();
            bull.queue("obliterate", Map.of("force", true));
        }),
        FLUSHED((test, gateway, bull) -> test.redis.call("FLUSHALL")),
        COMPLETED_WITHOUT_AN_EVENT((test, gateway, bull) -> {
            bull.take();
            test.redis.call(
                    "EVAL",
                    "redis.call('DEL', KEYS[1]) redis.call('HSET', KEYS[2], 'finishedOn', 1)",
                    2,
                    "bull:jobs:active",
                    "bull:jobs:first");
        });

        interface Cause {
            void apply(ConcurrencyIT test, RunningGateway gateway, BullMq bull);
        }

        @SuppressWarnings("ImmutableEnumChecker")
        final Cause cause;

        Ending(Cause cause) {
            this.cause = cause;
        }
    }

    @ParameterizedTest
    @EnumSource
    void slotIsFreedOnceWhenItsJobIs(Ending ending) {
        RunningGateway gateway = withQueue(ONE_AT_A_TIME).start();
        addInGroup(gateway, "first", "second", "third");
        awaitWaiting("first");
        eventually(() -> assertThat(postgres.texts("SELECT job_id FROM forebay.group_slots"))
                .containsExactly("first"));

        ending.cause.apply(this, gateway, stack.bullMq("jobs"));

        awaitWaiting("second");
        eventually(
                () -> assertThat(groupAt(gateway)).isEqualTo("unfinished=1 waitsFor=\"concurrency\" job=\"second\""));
        assertThat(postgres.outboxSize()).isEqualTo(1);
    }

    @Test
    void stalledJobKeepsItsSlot() {
        RunningGateway gateway = withQueue(ONE_AT_A_TIME).start();
        addInGroup(gateway, "first", "second");
        awaitWaiting("first");
        BullMq worker = stack.bullMq("jobs");

        assertThat(worker.takeAndDie()).isEqualTo("first");

        throughout(A_SWEEP, () -> assertThat(redis.waiting("jobs")).isEmpty());
        assertThat(names(runsOf(worker.workWith(Map.of("concurrency", 5, "stalledInterval", 100)), 2)))
                .containsExactly("first", "second");
    }

    @Test
    void jobKeepsItsSlotInASplitAndOnItsWayBack() {
        RunningGateway gateway = withQueue(ONE_AT_A_TIME).start();
        JsonNode split = gateway.admin()
                .post(
                        "/admin/v1/splits",
                        "{\"queue\":\"jobs\",\"when\":\".failures == 0\"}",
                        "Authorization",
                        "Bearer " + ADMIN_TOKEN)
                .json();
        String temporary = split.get("temporaryQueue").asText();
        gateway.add("jobs", array(of("a", "first", 0), of("a", "second", 0), of("a", "third", 1)))
                .ids();
        eventually(() -> assertThat(redis.waiting(temporary)).containsExactly("first"));
        BullMq laptop = stack.bullMq(temporary);

        laptop.take();
        throughout(A_SWEEP, () -> assertThat(postgres.outboxSize()).isGreaterThanOrEqualTo(2));
        laptop.completeTaken();
        eventually(() -> assertThat(redis.waiting(temporary)).containsExactly("second"));
        // Another program's job takes its id, so it returns under another.
        stack.bullMq("jobs").queue("add", "native", Map.of(), Map.of("jobId", "second"));
        ask(gateway, "DELETE /splits/" + split.get("id").asText() + "?now=true");
        String returned = "second-split-" + split.get("id").asText();
        awaitWaiting("second", returned);
        stack.bullMq("jobs").queue("remove", "second");

        throughout(A_SWEEP, () -> assertThat(redis.waiting("jobs")).containsExactly(returned));
        gateway.answer("DELETE /jobs/jobs/" + returned);
        awaitWaiting("third");
    }

    @Test
    void redisKeepsTheLimitAndTheOrderWhenTheOutboxHasForgottenTheSlots() {
        RunningGateway gateway = withQueue(ONE_AT_A_TIME).start();
        addInGroup(gateway, "first", "second", "third");
        eventually(() -> assertThat(postgres.texts("SELECT job_id FROM forebay.group_slots"))
                .containsExactly("first"));

        postgres.execute("DELETE FROM forebay.group_slots");
        gateway.answer("PUT /jobs/groups/a/concurrency", "{\"concurrency\":2}");

        eventually(() -> assertThat(postgres.texts("SELECT unfinished::text FROM forebay.group_slots"))
                .containsExactly("2"));
        assertThat(redis.waiting("jobs")).containsExactly("first", "second");
    }

    @Test
    void groupGoesOnAfterAFailureByDefault() {
        RunningGateway gateway = withQueue(ONE_AT_A_TIME).start();

        gateway.add("jobs", array(of("a", "bad", 9), of("a", "next", 0))).ids();

        assertThat(names(runsOf(stack.bullMq("jobs").work(5), 2))).containsExactly("bad", "next");
    }

    @ParameterizedTest
    @CsvSource({
        "POST /jobs/jobs/bad/retry, bad other bad next",
        "DELETE /jobs/jobs/bad?finished=true, bad other next",
        "DELETE /jobs/groups/a/hold, bad other next"
    })
    void failedJobHoldsItsGroupUntil(String request, String runs) {
        RunningGateway gateway =
                withQueue(HOLDING + ", defaults: { removeOnFail: true }").start();
        BullMq worker = stack.bullMq("jobs").workWith(Map.of("removeOnFail", Map.of("count", 0)));
        gateway.add("jobs", array(of("a", "bad", 1), of("a", "next", 0), of("b", "other", 0)))
                .ids();

        gateway.awaitSeries("forebay_groups_failed{queue=\"jobs\"} 1.0");
        assertThat(groupAt(gateway)).isEqualTo("unfinished=0 waitsFor=\"failure\" job=\"bad\"");
        assertThat(fields(gateway.answer("GET /jobs/groups").at("/largest/0"), "id", "limited", "waitsFor", "job"))
                .isEqualTo("id=\"a\" limited=true waitsFor=\"failure\" job=\"bad\"");
        assertThat(answer(gateway, "GET /status").get("findings").findValuesAsText("code"))
                .contains("groups_failed");
        assertThat(names(worker.runs())).containsExactly("bad", "other");

        gateway.answer(request);

        assertThat(names(runsOf(worker, runs.split(" ", -1).length))).containsExactly(runs.split(" ", -1));
    }

    @Test
    void failureHoldsAGroupWithFreeSlotsUntilTheSettingChanges() {
        GatewaySetup setup =
                withQueue("maxWaiting: 100, groups: { concurrency: 3, overrides: { a: { onFailure: hold } } }");
        RunningGateway gateway = setup.start();
        BullMq worker = stack.bullMq("jobs").work();
        gateway.add("jobs", array(of("a", "bad", 1), of("b", "also-bad", 1))).ids();
        runsOf(worker, 2);

        gateway.add("jobs", array(of("a", "held", 0), of("b", "free", 0))).ids();

        assertThat(names(runsOf(worker, 3))).endsWith("free");
        throughout(A_SWEEP, () -> assertThat(worker.runs()).hasSize(3));
        setup.with("queues: { jobs: { groups: { overrides: { a: { onFailure: continue } } } } }")
                .reload(gateway);
        assertThat(names(runsOf(worker, 4))).endsWith("held");
    }

    @Test
    void concurrencyIsChangedThroughTheApiAndTheFile() {
        GatewaySetup setup = withQueue("maxWaiting: 100, groups: {}").sweepingOften();
        RunningGateway gateway = setup.start();
        assertThat(fields(
                        gateway.answer("PUT /jobs/groups/a/concurrency", "{\"concurrency\":1}"),
                        "concurrency",
                        "onFailure"))
                .isEqualTo("concurrency=1 onFailure=\"continue\"");
        addInGroup(gateway, "j1", "j2", "j3", "j4", "j5");
        awaitWaiting("j1");
        throughout(A_SWEEP, () -> assertThat(redis.waiting("jobs")).hasSize(1));

        gateway.answer("PUT /jobs/groups/a/concurrency", "{\"concurrency\":2}");
        awaitWaiting("j1", "j2");
        setup.with("queues: { jobs: { groups: { concurrency: 3 } } }").reload(gateway);
        // Until the drain has taken up the file, only the API's setting limits the group.
        eventually(() -> assertThat(postgres.texts("SELECT limits ->> 'concurrency' FROM forebay.configured_limits"))
                .containsExactly("3"));
        assertThat(gateway.answer("DELETE /jobs/groups/a/concurrency")
                        .get("concurrency")
                        .asInt())
                .isEqualTo(3);
        awaitWaiting("j1", "j2", "j3");
        setup.with("queues: { jobs: { groups: { concurrency: 4 } } }").reload(gateway);
        awaitWaiting("j1", "j2", "j3", "j4");

        assertThat(gateway.ask("PUT /jobs/groups/a/concurrency", "{\"concurrency\":0}")
                        .body())
                .contains("from 1 to 10000");
    }

    @Test
    void duplicateTakesNoSlotAndAFollowUpKeepsOne() {
        RunningGateway gateway =
                withQueue("maxWaiting: 100, groups: { concurrency: 2 }").start();
        String latest = "group: { id: a }, deduplication: { id: d, keepLastIfActive: true }";
        gateway.add("jobs", array(named("owner", latest), named("owner", latest), named("dropped", latest)))
                .ids();
        postgres.awaitEmptyOutbox();
        assertThat(groupAt(gateway)).isEqualTo("unfinished=1 waitsFor=null job=\"owner\"");
        BullMq worker = stack.bullMq("jobs");
        worker.take();

        gateway.add("jobs", named("follow-up", latest)).id();
        addInGroup(gateway, "third", "fourth");

        throughout(A_SWEEP, () -> assertThat(redis.waiting("jobs")).isEmpty());
        worker.completeTaken();
        awaitWaiting("follow-up", "third");
        assertThat(gateway.answer("GET /jobs/groups/a").get("unfinished").asInt())
                .isEqualTo(2);
    }

    @Test
    void ttlStillDropsARepeatThatWaitedForItsSlot() {
        RunningGateway gateway = withQueue(ONE_AT_A_TIME).start();
        String throttled = "deduplication: { id: d, ttl: 600000 }";

        gateway.add("jobs", array(named("first", throttled), named("again", throttled), named("last", "")))
                .ids();

        assertThat(names(runsOf(stack.bullMq("jobs").work(), 2))).containsExactly("first", "last");
    }

    @Test
    void anotherNameForTheQueueHasSlotsOfItsOwn() {
        RunningGateway gateway = withQueue(HOLDING)
                .with("queues: { other: { name: jobs, " + ONE_AT_A_TIME + " } }")
                .start();
        BullMq worker = stack.bullMq("jobs").work();
        gateway.add("jobs", array(of("a", "bad", 1), of("a", "next", 0))).ids();
        eventually(() -> assertThat(groupAt(gateway)).contains("failure"));

        gateway.add("other", array(of("a", "also-bad", 1), of("a", "free", 0))).ids();

        runsOf(worker, 3);
        throughout(A_SWEEP, () -> assertThat(names(worker.runs())).containsExactly("bad", "also-bad", "free"));
    }

    @Test
    void holdLeavesAGroupWithoutAConcurrencyAlone() {
        RunningGateway gateway = withQueue(
                        "maxWaiting: 9, defaults: { removeOnFail: true }, groups: { onFailure: hold, overrides: { a: { concurrency: 1 } } }")
                .start();

        gateway.add("jobs", array(of("a", "kept", 1), of("b", "removed", 1))).ids();

        runsOf(stack.bullMq("jobs").work(), 2);
        assertThat(redis.texts("ZRANGE", "bull:jobs:failed", 0, -1)).containsExactly("kept");
    }

    @Test
    void batchThatFillsTheQueueIsShownAndItsSlotsGo() {
        RunningGateway gateway =
                withQueue("maxWaiting: 1, groups: { concurrency: 1 }").start();
        addInGroup(gateway, "first", "second");

        eventually(() -> assertThat(
                        fields(gateway.answer("GET /jobs/groups").at("/largest/0"), "unfinished", "waitsFor", "job"))
                .isEqualTo("unfinished=1 waitsFor=\"concurrency\" job=\"first\""));
        gateway.answer("DELETE /jobs/jobs/first");
        awaitWaiting("second");
        gateway.answer("DELETE /jobs/jobs/second");

        eventually(() -> assertThat(redis.texts("KEYS", "forebay:*slots*")).isEmpty());
    }

    @Test
    void largeEventOfAnotherJobIsPassedInsteadOfReadAgainAndAgain() {
        RunningGateway gateway = withQueue(ONE_AT_A_TIME).start();
        addInGroup(gateway, "first", "second");
        eventually(() -> assertThat(postgres.texts("SELECT job_id FROM forebay.group_slots"))
                .containsExactly("first"));
        eventuallyCalm(A_SWEEP, 0, () -> redis.timesRun("zpopmin"));

        String event = redis.call(
                        "XADD",
                        "bull:jobs:events",
                        "*",
                        "event",
                        "completed",
                        "jobId",
                        "7",
                        "returnvalue",
                        "1".repeat(250_000))
                .toString();

        eventually(() ->
                assertThat(redis.call("HGET", "forebay:bull:jobs:slots", "")).hasToString(event));
    }

    @Test
    void groupsWhoseNamesBeginAlikeStayApart() {
        RunningGateway gateway = withQueue(ONE_AT_A_TIME).start();
        List<String> groups = List.of("a", "au", "af", "a\\u0001", "a é", "[a", "%z'\\\"", "ÿ😀");

        for (int round = 0; round < 2; round++) {
            for (String group : groups) {
                gateway.add("jobs", job("round" + round, "{\"group\":{\"id\":\"" + group + "\"}}"))
                        .id();
            }
        }

        eventually(() -> assertThat(postgres.number("SELECT coalesce(sum(unfinished), 0) FROM forebay.group_slots"))
                .isEqualTo(groups.size()));
        assertThat(redis.waiting("jobs")).hasSameSizeAs(groups);
        runsOf(stack.bullMq("jobs").work(), 2 * groups.size());
    }

    @Test
    void fullRedisStillFreesSlots() {
        RunningGateway gateway = withQueue(ONE_AT_A_TIME).start();
        addInGroup(gateway, "first", "second");
        eventually(() -> assertThat(postgres.texts("SELECT job_id FROM forebay.group_slots"))
                .containsExactly("first"));
        redis.fillTo(110);

        redis.call("DEL", "bull:jobs:first", "bull:jobs:wait");

        eventually(() -> assertThat(postgres.number("SELECT count(*) FROM forebay.group_slots"))
                .isZero());
    }

    @Test
    void withoutPostgresAJobWaitsOnTheDiskForItsTurn() {
        FaultProxy network = stack.proxyTo(postgres);
        RunningGateway gateway = withQueue(ONE_AT_A_TIME)
                .postgres(network.url())
                .withDisk()
                .with("disk: { waitForPostgres: 100ms }")
                .start();
        addInGroup(gateway, "first", "second");
        awaitWaiting("first");
        BullMq worker = stack.bullMq("jobs");
        eventually(() -> assertThat(postgres.outboxSize()).isEqualTo(1));
        network.cut();
        gateway.awaitMetric(0, "forebay_postgres_up");

        addInGroup(gateway, "third");
        worker.work(5);

        eventually(() -> assertThat(gateway.log()).contains("They now go to Redis ahead of its rows"));
        throughout(A_SWEEP, () -> assertThat(names(worker.runs())).doesNotContain("third"));
        network.restore();
        assertThat(names(runsOf(worker, 3))).containsExactly("first", "second", "third");
    }

    @Test
    void slotsWorkInACluster() {
        RedisCluster cluster = new RedisCluster(stack);
        RunningGateway gateway = withQueue(ONE_AT_A_TIME + ", prefix: '{b}'")
                .withoutQueue("events")
                .redis(cluster.node(0).url())
                .with("redis: { mode: cluster }")
                .start();
        addInGroup(gateway, "first", "second", "third");
        eventually(() -> assertThat(cluster.node(0).waiting("{b}", "jobs")).containsExactly("first"));

        gateway.answer("DELETE /jobs/jobs/first");

        eventually(() -> assertThat(cluster.node(0).waiting("{b}", "jobs")).containsExactly("second"));
    }

    private static String of(String group, String name, int failures) {
        return job(
                name,
                "{\"failures\":" + failures + "}",
                "{\"jobId\":\"" + name + "\",\"group\":{\"id\":\"" + group + "\"}}");
    }

    private static void addInGroup(RunningGateway gateway, String... names) {
        gateway.add("jobs", array(Stream.of(names).map(name -> of("a", name, 0)).toArray(String[]::new)))
                .ids();
    }

    private void awaitWaiting(String... ids) {
        eventually(() -> assertThat(redis.waiting("jobs")).containsExactly(ids));
    }

    private static String groupAt(RunningGateway gateway) {
        return fields(gateway.answer("GET /jobs/groups/a"), "unfinished", "waitsFor", "job");
    }
}
