package dev.forebay.it;

import static dev.forebay.fixture.Jobs.array;
import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.RunningGateway;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tenants that share one queue of stock workers. */
class GroupIT extends BacklogTest {
    @Test
    void releaseGoesByPriorityThenRoundRobinThenByThePriorityWithinAGroup() {
        RunningGateway gateway = withQueue("maxWaiting: 1, groups: {}").start();
        answer(gateway, "POST /queues/jobs/pause");
        gateway.add(
                        "jobs",
                        array(
                                named("low", "priority: 1, group: { id: a }"),
                                named("a3", "group: { id: a, priority: 2 }"),
                                named("a1", "group: { id: a }"),
                                named("a2", "group: { id: a }"),
                                named("b1", "group: { id: b }"),
                                named("b2", "group: { id: b }"),
                                named("d1", "")))
                .ids();
        answer(gateway, "POST /queues/jobs/resume");

        List<BullMq.Run> runs = runsOf(stack.bullMq("jobs").work(), 7);
        assertThat(names(runs)).containsExactly("a1", "b1", "d1", "a2", "b2", "a3", "low");
        assertThat(runs.get(1).opts().at("/group/id").asText()).isEqualTo("b");
    }

    @Test
    void smallTenantWaitsForOneWindowAtMost() {
        RunningGateway gateway = withQueue("maxWaiting: 10, groups: {}").start();
        gateway.add("jobs", times(300, inGroup("large"))).ids();
        eventually(() -> assertThat(readyInRedis()).isEqualTo(10));
        gateway.add("jobs", inGroup("small")).id();

        assertThat(names(runsOf(stack.bullMq("jobs").work(), 301)).indexOf("small"))
                .isBetween(10, 11);
    }

    @Test
    void heldGroupWithManyUrgentPrioritiesStopsNoOther() {
        RunningGateway gateway =
                withQueue("maxWaiting: 5, groups: {}, aging: { every: 1h }").start();
        gateway.answer("POST /jobs/groups/noisy/hold", "{\"duration\":\"1h\"}");
        gateway.add(
                        "jobs",
                        array(IntStream.range(0, 600)
                                .mapToObj(n ->
                                        named("noisy" + n, "priority: " + (1 + n % 300) + ", group: { id: noisy }"))
                                .toArray(String[]::new)))
                .ids();
        gateway.add("jobs", named("quiet", "priority: 400")).id();

        assertThat(names(runsOf(stack.bullMq("jobs").work(), 1))).containsExactly("quiet");
    }

    @Test
    void freeGroupIsFoundAmongManyHeldOnes() {
        RunningGateway gateway = withQueue("maxWaiting: 5, groups: {}").start();
        gateway.add("jobs", inGroup("b")).id();
        postgres.awaitEmptyOutbox();
        postgres.execute("""
                INSERT INTO forebay.groups (queue, group_id, held_until) SELECT 'jobs', 'c' || n, now() + '1h' FROM generate_series(1, 1999) n;
                INSERT INTO forebay.outbox (queue, job_id, group_id, name, opts, release_at, arrived_at, event_at, data)
                SELECT 'jobs', id, id, 'n', '{}', now(), now(), now(), '{}' FROM (SELECT group_id FROM forebay.groups UNION SELECT 'a') ids (id)
                """);

        eventually(() -> assertThat(redis.waiting("jobs")).hasSize(2).endsWith("a"));
    }

    @Test
    void routeTakesTheGroupFromTheEvent() {
        RunningGateway gateway = withQueue("maxWaiting: 5, groups: {}")
                .with(
                        "sources: { open: { provider: none, routes: [{ queue: jobs, optsFrom: '{group: {id: .tenant}}' }] } }")
                .start();
        assertThat(gateway.http().post("/hooks/open", "{\"tenant\":42}").outcome())
                .isEqualTo("200 deferred");

        postgres.awaitEmptyOutbox();
        assertThat(pagesOf(gateway, "GET /jobs/groups/42/jobs?limit=5")).hasSize(1);
    }

    @Test
    void rateLimitHoldsAcrossReplicasAndSparesOtherGroups() {
        String settings =
                "maxWaiting: 100, groups: { rateLimit: { max: 3, duration: 1h }, overrides: { paid: { rateLimit: { max: 7, duration: 1h } } } }";
        List<RunningGateway> gateways =
                List.of(withQueue(settings).start(), withQueue(settings).start());
        for (RunningGateway gateway : gateways) {
            assertThat(gateway.add("jobs", times(5, inGroup("free"))).outcome()).isEqualTo("202 deferred rate_limited");
            gateway.add("jobs", times(5, inGroup("paid"))).ids();
        }
        BullMq worker = stack.bullMq("jobs").work();
        assertThat(names(runsOf(worker, 10))).filteredOn("free"::equals).hasSize(3);

        gateways.get(0).close();
        RunningGateway survivor = gateways.get(1);
        survivor.awaitSeries("forebay_groups_limited{queue=\"jobs\"} 2.0");
        survivor.awaitSeries("forebay_groups_largest_pending{queue=\"jobs\"} 7.0");
        assertThat(survivor.answer("GET /jobs/groups").get("largest").findValuesAsText("id"))
                .containsExactly("free", "paid");
        survivor.answer("PUT /jobs/groups/free/rate-limit", "{\"max\":5,\"duration\":\"1h\"}");

        assertThat(names(runsOf(worker, 12))).filteredOn("free"::equals).hasSize(5);
        assertThat(survivor.answer("DELETE /jobs/groups/free/rate-limit")
                        .at("/rateLimit/max")
                        .asInt())
                .isEqualTo(3);
    }

    @Test
    void noPeriodReleasesMoreThanTheLimit() {
        RunningGateway gateway = withQueue("maxWaiting: 100, groups: { rateLimit: { max: 4, duration: 300ms } }")
                .start();
        gateway.add("jobs", times(16, inGroup("a"))).ids();
        postgres.awaitEmptyOutbox();

        List<Long> released = redis.call("XRANGE", "bull:jobs:events", "-", "+").stream()
                .filter(entry -> entry.get(1).get(1).toString().equals("added"))
                .map(entry -> Long.parseLong(entry.get(0).toString().split("-", 2)[0]))
                .toList();
        assertThat(released).hasSize(16);
        for (int i = 4; i < released.size(); i++) {
            assertThat(released.get(i) - released.get(i - 4)).isGreaterThanOrEqualTo(299);
        }
    }

    @Test
    void heldGroupWaitsWhileOthersGoOn() {
        RunningGateway gateway = withQueue("maxWaiting: 5, groups: {}").start();
        BullMq worker = stack.bullMq("jobs").work();
        String until = gateway.answer("POST /jobs/groups/long/hold", "{\"duration\":\"1h\"}")
                .get("heldUntil")
                .asText();
        assertThat(gateway.answer("POST /jobs/groups/long/hold", "{\"duration\":1}")
                        .get("heldUntil")
                        .asText())
                .isEqualTo(until);
        Instant shortEnd = Instant.parse(gateway.answer("POST /jobs/groups/short/hold", "{\"duration\":1500}")
                .get("heldUntil")
                .asText());
        gateway.add("jobs", array(inGroup("long"), inGroup("short"), inGroup("other")))
                .ids();

        List<BullMq.Run> runs = runsOf(worker, 2);
        assertThat(names(runs)).containsExactly("other", "short");
        assertThat(runs.get(1).startedAt()).isGreaterThanOrEqualTo(shortEnd.toEpochMilli());

        gateway.answer("DELETE /jobs/groups/long/hold");
        assertThat(names(runsOf(worker, 3))).endsWith("long");
    }

    @Test
    void countsAndPagesOfAGroupCoverBothStores() {
        RunningGateway gateway = withQueue("maxWaiting: 3, groups: {}").start();
        List<String> ids = gateway.add("jobs", times(6, inGroup("a/b é"))).ids();
        eventually(() -> assertThat(readyInRedis()).isEqualTo(3));
        gateway.add("jobs", array(named("ranked", "priority: 2, group: { id: a/b é }"), inGroup("z")))
                .ids();
        stack.bullMq("jobs").take();
        eventually(() -> assertThat(postgres.outboxSize()).isEqualTo(4));

        String group = "GET /jobs/groups/a%2Fb%20%C3%A9";
        assertThat(fields(gateway.answer(group), "waiting", "active", "priorities"))
                .isEqualTo(
                        "waiting=6 active=1 priorities=[{\"priority\":0,\"waiting\":5,\"deferred\":3},{\"priority\":2,\"waiting\":1,\"deferred\":1}]");
        assertThat(pagesOf(gateway, group + "/jobs?limit=1"))
                .containsExactlyElementsOf(
                        Stream.concat(ids.stream().skip(1), Stream.of("ranked")).toList());
    }

    @Test
    void withoutPostgresOnlyUnlimitedGroupsAreTaken() {
        FaultProxy network = stack.proxyTo(postgres);
        RunningGateway gateway = withQueue("maxWaiting: 5, groups: { overrides: { slow: { rateLimit: { max: 1 } } } }")
                .postgres(network.url())
                .start();
        network.cut();
        gateway.awaitMetric(0, "forebay_postgres_up");

        assertThat(gateway.add("jobs", inGroup("other")).outcome()).isEqualTo("201 enqueued");
        assertThat(gateway.add("jobs", inGroup("slow")).outcome()).isEqualTo("503 unavailable");
    }

    private static String inGroup(String group) {
        return job(group, "{\"group\":{\"id\":\"" + group + "\"}}");
    }
}
