package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.RedisCluster;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stores' work follows what can move, however much waits. */
class WaitingBacklogsIT extends BacklogTest {
    private static final int QUEUES = 300;
    private static final int SECONDS = 3;
    private static final String TRANSACTIONS = "SELECT sum(xact_commit)::bigint FROM pg_stat_database";

    @Test
    void idleGatewayLeavesBothStoresNearlyAlone() {
        stack.gateway().withoutQueue("events").start();

        eventuallyAtMostPerSecond(9, () -> postgres.number(TRANSACTIONS));
        eventuallyAtMostPerSecond(3, () -> redis.timesRun("info"));
        eventuallyAtMostPerSecond(2, () -> redis.timesRun("evalsha"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"maxWaiting: 1, maxAge: 1d", "type: stream, retention: { maxLength: 1 }"})
    void heldQueuesCostNoCallsOfTheirOwnAndAreFedOnceTheyHaveRoom(String settings) {
        RunningGateway gateway = withPattern(settings).start();
        insertRows(2);
        gateway.awaitMetric(QUEUES, "forebay_outbox_pending", "queue=q-*", "cause=held");

        awaitCalm();
        assertThat(gateway.metric("forebay_outbox_pending", "queue=q-*", "cause=fault"))
                .isZero();

        redis.call("DEL", "bull:q-7:wait", "q-7");
        gateway.awaitMetric(QUEUES - 1, "forebay_outbox_pending", "queue=q-*", "cause=held");
        assertThat(postgres.texts("SELECT job_id FROM forebay.outbox WHERE queue = 'q-7'"))
                .isEmpty();
    }

    @Test
    void heldGroupsCostNoCallsOfTheirOwnUntilAHoldEnds() {
        RunningGateway gateway = withPattern("maxWaiting: 5, groups: {}").start();
        postgres.execute("""
                INSERT INTO forebay.groups (queue, group_id, held_until)
                SELECT 'q-' || n, 'default', now() + interval '1 hour' FROM generate_series(1, %d) n
                """.formatted(QUEUES));
        insertRows(1);
        gateway.awaitMetric(QUEUES, "forebay_outbox_pending", "queue=q-*", "cause=held");
        awaitCalm();

        gateway.answer("DELETE /q-7/groups/default/hold");

        eventually(() -> assertThat(redis.waiting("q-7")).hasSize(1));
    }

    @Test
    void heldRowsStayHeldForAllWhenTheirWitnessIsGoneAndExpireOnTime() {
        RunningGateway first = withQueue("maxWaiting: 1, maxAge: 1h").start();
        first.add("jobs", times(3, job("work"))).ids();
        String witness = "SELECT witness FROM forebay.drains WHERE queue = 'jobs'";
        eventually(() -> assertThat(postgres.texts(witness)).singleElement().isNotEqualTo("null"));
        List<String> before = postgres.texts(witness);
        RunningGateway second = withQueue("maxWaiting: 1, maxAge: 1h").start();

        first.close();

        eventually(() -> assertThat(postgres.texts(witness)).isNotEqualTo(before));
        awaitClock(System.currentTimeMillis() + 5500);
        second.awaitMetric(2, "forebay_outbox_pending", "queue=jobs", "cause=held");
        postgres.execute("UPDATE forebay.outbox SET event_at = now() - interval '3597 seconds'");
        eventually(() -> assertThat(postgres.outbox("expired")).hasSize(2));
    }

    @Test
    void rowsThatCommitAfterLaterOnesAreStillFound() {
        RunningGateway gateway = withPattern("outbox: always").start();
        Runnable release = postgres.holdInserts("NEW.queue = 'q-1'");
        Traffic late = stack.send(1, 1, n -> gateway.add("q-1", job("late")));
        postgres.awaitHeldInsert();
        postgres.execute("""
                INSERT INTO forebay.outbox (queue, job_id, name, opts, release_at, arrived_at, event_at, data)
                VALUES ('q-2', 'early', 'n', '{}', now(), now(), now(), '{}')
                """);
        eventually(() -> assertThat(redis.waiting("q-2")).hasSize(1));

        release.run();
        late.finish();

        eventually(() -> assertThat(redis.waiting("q-1")).hasSize(1));
    }

    @Test
    void oneCallLooksAtTheQueuesOfAllTheSlotsOfANode() {
        RedisCluster cluster = new RedisCluster(stack);
        RunningGateway gateway =
                stack.gateway().redis(cluster.node(0).url()).with("""
                        redis: { mode: cluster }
                        queues: { jobs: { prefix: '{b}' }, events: { name: '{b}events' }, '{*}': { maxWaiting: 1 } }
                        """).start();
        List<RedisStore> nodes = IntStream.range(0, 3).mapToObj(cluster::node).toList();
        IntStream.range(0, 60)
                .forEach(n ->
                        gateway.add("%7B" + n + "%7D", times(2, job("work"))).ids());

        eventuallyAtMostPerSecond(
                100,
                () -> nodes.stream().mapToLong(node -> node.timesRun("evalsha")).sum());

        nodes.forEach(node -> node.texts("KEYS", "bull:*:wait").forEach(key -> node.call("DEL", key)));
        postgres.awaitEmptyOutbox();
    }

    private GatewaySetup withPattern(String settings) {
        return withQueue("").with("queues: { 'q-*': { " + settings + " } }");
    }

    private void insertRows(int each) {
        postgres.execute("""
                INSERT INTO forebay.outbox (queue, job_id, name, opts, release_at, arrived_at, event_at, data)
                SELECT 'q-' || n, 'job' || k, 'n', '{}', now(), now(), now(), '{}'
                FROM generate_series(1, %d) n, generate_series(1, %d) k
                """.formatted(QUEUES, each));
    }

    /** Less than one call a second for every other backlog. */
    private void awaitCalm() {
        eventuallyAtMostPerSecond(QUEUES / 5, () -> postgres.number(TRANSACTIONS));
        eventuallyAtMostPerSecond(QUEUES / 2, () -> redis.timesRun("evalsha"));
    }

    /** It reads the count only twice for each try, since a reading counts too. */
    private static void eventuallyAtMostPerSecond(long most, LongSupplier count) {
        eventually(() -> {
            long before = count.getAsLong();
            awaitClock(System.currentTimeMillis() + 1000 * SECONDS);
            assertThat(count.getAsLong() - before).isLessThanOrEqualTo(most * SECONDS);
        });
    }
}
