package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewayProcess;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.HandlerProcess;
import dev.forebay.fixture.HandlerProcess.Delivery;
import dev.forebay.fixture.Ledger;
import dev.forebay.fixture.RunningGateway;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A gateway, a worker or an endpoint is killed with jobs in its hands. No job is lost, and only those are repeated. */
class WorkerFaultsIT extends IntegrationTest {
    /** So many jobs are added before the kill, and as many after it. */
    private static final int HALF = 2000;

    private static final int HELD_PUSHES = 5;

    /** A busy machine may let so short a lease run out by itself, which must fail no job. */
    private static final String SHORT_LEASES = """
            queues:
              jobs: { consume: { lease: 2s, maxStalledCount: 10 } }
              events: { consume: { lease: 2s, attempts: 10 } }
            """;

    private final Ledger streamLedger = new Ledger();

    @Test
    void gatewayKilledWithALeaseOnItsWayLosesNoJob() {
        FaultProxy network = stack.proxyTo(redis);
        GatewayProcess doomed =
                gateway().with(SHORT_LEASES).redis(network.url()).spawn();
        RunningGateway survivor = gateway().with(SHORT_LEASES).start();
        addJobs(survivor);
        HandlerProcess worker = HandlerProcess.holdingLeases(stack, "jobs", doomed, survivor);
        assertThat(worker.deliveries())
                .extracting(Delivery::via)
                .contains("" + doomed.http().port(), "" + survivor.http().port());

        // Only a lease names this key.
        Fault lostLease = network.swallowReplyTo("stalled-check");
        worker.release();
        lostLease.awaitReply();
        doomed.kill();
        addJobs(survivor);

        assertEachJobCompletesOnce();
        awaitNoneLost(ledger, () -> idsOf(worker.deliveries()));
        List<String> repeats = repeatsIn(idsOf(worker.deliveries()));
        List<String> stalled = idsOfEvents("stalled");
        assertThat(stalled)
                .as("jobs that the dead gateway had locked, and had handed to nobody")
                .anyMatch(id -> !repeats.contains(id));
        assertThat(stalled).as("the only jobs that may be repeated").containsAll(repeats);
    }

    @Test
    void jobsOfAKilledWorkerGoToAStockOne() {
        RunningGateway gateway = gateway().with(SHORT_LEASES).start();
        BullMq stock = stack.bullMq("jobs");
        // Its queue sets how many events are kept as it connects, and that must come before the test's own setting.
        stock.queue("count");
        addJobs(gateway);
        HandlerProcess worker = HandlerProcess.holdingLeases(stack, "jobs", gateway);
        stock.workWith(Map.of("concurrency", 10, "stalledInterval", 250, "maxStalledCount", 10));
        eventually(() -> assertThat(stock.runs()).isNotEmpty());

        worker.kill();
        addJobs(gateway);

        assertEachJobCompletesOnce();
        List<String> handled = Stream.concat(idsOf(worker.deliveries()).stream(), stock.finishedIds().stream())
                .toList();
        awaitNoneLost(ledger, () -> handled);
        assertThat(repeatsIn(handled)).containsAll(worker.heldIds()).isSubsetOf(idsOfEvents("stalled"));
    }

    @Test
    void pushesOfAKilledGatewayGoOutThroughAnother() {
        int port = HandlerProcess.lastingPort();
        HandlerProcess endpoint = HandlerProcess.endpoint(stack, port, HELD_PUSHES);
        // It ends up with all of its places held, and the other gateway's higher limit leaves that one some.
        GatewayProcess doomed = gateway()
                .with(SHORT_LEASES)
                .with(pushing("jobs", port, "/holding/jobs", HELD_PUSHES))
                .with(pushing("events", port, "/holding/events", HELD_PUSHES))
                .spawn();
        addJobs(doomed);
        addEvents(doomed);
        endpoint.awaitHeld(2 * HELD_PUSHES);
        RunningGateway survivor = gateway()
                .with(SHORT_LEASES)
                .with(pushing("jobs", port, "/jobs", 20))
                .with(pushing("events", port, "/events", 20))
                .start();
        eventually(() -> assertThat(
                        endpoint.deliveries().stream().map(Delivery::via).distinct())
                .contains("/jobs", "/events"));

        assertThat(doomed.metric("forebay_push_running", "queue=jobs")).isEqualTo(HELD_PUSHES);
        assertThat(doomed.metric("forebay_push_running", "queue=events")).isEqualTo(HELD_PUSHES);
        doomed.kill();
        addJobs(survivor);
        addEvents(survivor);

        assertEachJobCompletesOnce();
        awaitEmptyGroup(survivor);
        awaitNoneLost(ledger, () -> answered(pushesOf("jobs", endpoint)));
        awaitNoneLost(streamLedger, () -> answered(pushesOf("events", endpoint)));
        assertThat(repeatsIn(idsOf(endpoint.deliveries()))).containsAll(endpoint.heldIds());
        assertThat(repeatsIn(idsOf(pushesOf("jobs", endpoint)))).isSubsetOf(idsOfEvents("stalled"));
        assertThat(repeatsIn(pushesOf("events", endpoint).stream()
                        .map(event -> event.id() + " " + event.attempt())
                        .toList()))
                .as("events that were pushed again although their lease had not run out")
                .isEmpty();
    }

    @Test
    void killedEndpointCostsNoJobItsOnlyAttempt() {
        int port = HandlerProcess.lastingPort();
        int concurrency = 20;
        HandlerProcess doomed = HandlerProcess.endpoint(stack, port, HELD_PUSHES);
        RunningGateway gateway = gateway()
                .with(pushing("jobs", port, "/holding/jobs", concurrency))
                .start();
        addJobs(gateway);
        doomed.awaitHeld(HELD_PUSHES);

        doomed.kill();
        gateway.awaitMetric(1, "forebay_push_state", "queue=jobs", "state=unreachable");
        gateway.awaitMetric(0, "forebay_push_running", "queue=jobs");
        eventually(() -> assertThat(redis.number("LLEN", "bull:jobs:active")).isZero());
        assertThat(redis.waiting("jobs")).containsAll(doomed.heldIds());
        addJobs(gateway);
        HandlerProcess restarted = HandlerProcess.endpoint(stack, port, 0);

        assertEachJobCompletesOnce();
        awaitNoneLost(ledger, () -> answered(pushesOf("jobs", doomed, restarted)));
        List<Delivery> pushes = pushesOf("jobs", doomed, restarted);
        assertThat(pushes).extracting(Delivery::attempt).containsOnly(1L);
        assertThat(repeatsIn(idsOf(pushes))).containsAll(doomed.heldIds()).hasSizeLessThanOrEqualTo(concurrency);
    }

    private GatewaySetup gateway() {
        return stack.gateway().with(REMOVE_FINISHED_JOBS).with("clients: { tests: { consume: ['*'], manage: ['*'] } }");
    }

    private static String pushing(String queue, int port, String path, int concurrency) {
        return "queues: { %s: { push: { url: 'http://127.0.0.1:%d%s', concurrency: %d, timeout: 10m } } }"
                .formatted(queue, port, path, concurrency);
    }

    /** The queue's events are the record of what has completed, so none may be trimmed. */
    private void addJobs(RunningGateway gateway) {
        redis.call("HSET", "bull:jobs:meta", "opts.maxLenEvents", 1_000_000);
        addHalf(gateway, "jobs", job("work", "{\"attempts\":1}"), ledger);
    }

    private void addEvents(RunningGateway gateway) {
        addHalf(gateway, "events", job("work"), streamLedger);
    }

    private void addHalf(RunningGateway gateway, String queue, String job, Ledger book) {
        for (int added = 0; added < HALF; added += 1000) {
            assertThat(book.record(gateway.add(queue, times(1000, job))).ids()).hasSize(1000);
        }
        store.awaitEmptyOutbox();
    }

    private void assertEachJobCompletesOnce() {
        eventually(() -> assertThat(redis.number("EXISTS", "bull:jobs:wait", "bull:jobs:active", "bull:jobs:delayed"))
                .as("lists of unfinished jobs")
                .isZero());
        ledger.assertEachArrivedOnce(idsOfEvents("completed"));
    }

    private static void awaitEmptyGroup(RunningGateway gateway) {
        eventually(() -> {
            JsonNode group = gateway.answer("GET /events/consumer-groups/push");
            assertThat(List.of("lag", "leased", "retrying", "deadLetters"))
                    .allSatisfy(count ->
                            assertThat(group.get(count).asLong()).as(count).isZero());
        });
    }

    private List<String> idsOfEvents(String name) {
        return redis.entries("bull:jobs:events").stream()
                .filter(event -> name.equals(event.get("event")))
                .map(event -> event.get("jobId"))
                .toList();
    }

    /** A process's reports may still be on their way when Redis has its last answer. */
    private static void awaitNoneLost(Ledger book, Supplier<List<String>> handled) {
        eventually(() -> book.assertEachArrivedOnce(List.copyOf(Set.copyOf(handled.get()))));
    }

    private static List<Delivery> pushesOf(String queue, HandlerProcess... endpoints) {
        return Stream.of(endpoints)
                .flatMap(endpoint -> endpoint.deliveries().stream())
                .filter(push -> push.via().endsWith("/" + queue))
                .toList();
    }

    private static List<String> answered(List<Delivery> pushes) {
        return idsOf(pushes.stream().filter(push -> !push.isHeld()).toList());
    }

    private static List<String> idsOf(List<Delivery> deliveries) {
        return deliveries.stream().map(Delivery::id).toList();
    }

    private static List<String> repeatsIn(List<String> ids) {
        Set<String> seen = new HashSet<>();
        return ids.stream().filter(id -> !seen.add(id)).toList();
    }
}
