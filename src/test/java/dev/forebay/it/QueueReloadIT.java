package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Queues that are edited while the gateway runs. {@link ReloadIT} has the way from the file. */
class QueueReloadIT extends OperatorTest {
    private GatewaySetup setup;
    private RunningGateway gateway;

    @Test
    void addedAndChangedQueuesApplyAtOnceAndNoRequestSuffers() {
        start("""
            queues:
              limited: { maxWaiting: 2 }
              retyped: { type: pubsub }
              "trimmed-*": { type: stream }
            """);
        RedisStore other = stack.startRedis();
        assertThat(gateway.add("added", job("work")).status()).isEqualTo(404);
        List<String> limited = gateway.add("limited", times(6, job("work"))).ids();
        gateway.add("trimmed-1", times(3, job("work")));
        eventually(() -> assertThat(redis.waiting("limited")).hasSize(2));
        Traffic steady = stack.keepSending(1, () -> ledger.record(gateway.add("jobs", job("work"))));
        steady.awaitMore(10);

        reload(setup.with("""
            queues:
              added: { redis: { url: "%s" } }
              jobs: { defaults: { attempts: 7 } }
              limited: { maxWaiting: 5 }
              retyped: { type: stream }
              "trimmed-*": { retention: { maxLength: 3 } }
            """.formatted(other.url())));

        Reply added = gateway.add("added", job("work"));
        assertThat(added.outcome()).isEqualTo("201 enqueued");
        assertThat(other.waiting("added")).containsExactly(added.id());
        assertThat(gateway.metric("forebay_redis_up", "setting=queues.added.redis"))
                .isEqualTo(1);
        assertThat(gateway.metric("forebay_outbox_pending", "queue=added")).isZero();
        eventually(() -> assertThat(redis.waiting("limited")).containsExactlyElementsOf(limited.subList(0, 5)));
        assertThat(gateway.add("retyped", job("work")).outcome()).isEqualTo("201 enqueued");
        assertThat(gateway.metric("forebay_stream_events_total", "queue=retyped", "event=added"))
                .isEqualTo(1);
        assertThat(gateway.add("trimmed-1", job("work")).outcome()).isEqualTo("202 deferred queue_full");

        steady.awaitMore(10);
        assertThat(steady.stop()).allMatch(Reply::isAcknowledgement);
        List<String> sent = ledger.acknowledged();
        eventually(() -> assertThat(redis.waiting("jobs")).containsExactlyElementsOf(sent));
        assertThat(redis.job("jobs", sent.get(0)).get("opts")).contains("\"attempts\":0");
        assertThat(redis.job("jobs", sent.get(sent.size() - 1)).get("opts")).contains("\"attempts\":7");

        // The new Redis takes part in the whole protocol.
        other.freeze();
        String deferred = gateway.add("added", job("work")).id();
        other.thaw();
        eventually(() -> assertThat(other.waiting("added")).containsExactly(added.id(), deferred));
    }

    @Test
    void aRemovedQueueKeepsItsRowsUntilItIsBack() {
        start("queues: { leaving: { maxWaiting: 1 } }");
        List<String> ids = gateway.add("leaving", times(4, job("work"))).ids();
        gateway.awaitMetric(3, "forebay_outbox_pending", "queue=leaving");

        reload(setup.withoutQueue("leaving"));

        assertThat(gateway.add("leaving", job("work")).status()).isEqualTo(404);
        gateway.awaitMetric(3, "forebay_outbox_pending", "queue=(unknown)");
        assertThat(gateway.admin().get("/metrics").body().lines())
                .noneMatch(line -> line.startsWith("forebay_outbox_pending{") && line.contains("leaving"));
        assertThat(postgres.outbox("pending")).containsExactlyElementsOf(ids.subList(1, 4));

        reload(setup.with("queues: { leaving: {} }"));

        eventually(() -> assertThat(redis.waiting("leaving")).containsExactlyElementsOf(ids));
    }

    @Test
    void aWriteUnderWayStaysWithItsDestinationWhenTheQueueMoves() {
        FaultProxy network = stack.proxyTo(redis);
        RedisStore other = stack.startRedis();
        String before =
                "queues: { moving: { type: stream, redis: { url: '%s', timeout: 5s } } }".formatted(network.url());
        start(before);
        Fault lost = network.swallowReplyTo("under-way");
        Traffic underWay = stack.send(1, 1, n -> gateway.add("moving", job("under-way")));
        lost.awaitReply();

        reload(setup.with("queues: { moving: { redis: { url: '%s' } } }".formatted(other.url())));
        network.cut();

        Reply inDoubt = underWay.finish().get(0);
        assertThat(inDoubt.status()).isEqualTo(202);
        gateway.awaitMetric(1, "forebay_outbox_foreign", "queue=moving");
        String fresh = gateway.add("moving", job("work")).id();
        eventually(() -> assertThat(other.streamed("moving")).containsExactly(fresh));

        network.restore();
        reload(setup.with(before));

        postgres.awaitEmptyOutbox();
        assertThat(redis.streamed("moving")).containsExactly(inDoubt.id());
        assertThat(other.streamed("moving")).containsExactly(fresh);
    }

    @Test
    void noJobOvertakesABacklogWhenItsRedisGetsAnotherAddressOrItsQueueComesBack() {
        start("queues: { jobs: { outbox: always } }");
        answer(gateway, "POST /queues/jobs/pause");
        List<String> sent = new ArrayList<>(gateway.add("jobs", job("work")).ids());
        String distant = stack.proxyTo(redis).delay(Duration.ofMillis(60)).url();

        reload(setup.with("queues: { jobs: { outbox: fallback, redis: { url: '%s' } } }".formatted(distant)));
        sent.add(gateway.add("jobs", job("work")).id());
        assertThat(gateway.log()).doesNotContain("outbox adopt");

        reload(setup.with("queues: { jobs: { prefix: other } }"));
        gateway.awaitMetric(2, "forebay_outbox_foreign", "queue=jobs");
        reload(setup.with("queues: { jobs: { prefix: bull } }"));
        sent.add(gateway.add("jobs", job("work")).id());

        assertThat(redis.waiting("jobs")).isEmpty();
        answer(gateway, "POST /queues/jobs/resume");
        eventually(() -> assertThat(redis.waiting("jobs")).containsExactlyElementsOf(sent));
    }

    @Test
    void workUnderWayKeepsItsSplitItsFlushAndItsTimeout() {
        FaultProxy network = stack.proxyTo(redis);
        start("queues: { flushed: { maxWaiting: 1 }, slow: { redis: { url: '%s', timeout: 5s } } }"
                .formatted(network.url()));
        Reply split = gateway.admin()
                .post(
                        "/admin/v1/splits",
                        "{\"queue\":\"jobs\",\"when\":\"true\"}",
                        "Authorization",
                        "Bearer " + ADMIN_TOKEN);
        assertThat(split.status()).isEqualTo(200);
        gateway.add("flushed", times(4, job("work")));
        answer(gateway, "POST /queues/flushed/pause");
        Traffic steady = stack.keepSending(1, () -> gateway.add("jobs", job("work")));
        Traffic flush = stack.send(1, 1, n -> ask(gateway, "POST /queues/flushed/flush"));
        eventually(() -> assertThat(postgres.number("SELECT max(paused_after) FROM forebay.drains"))
                .isPositive());
        Fault lost = network.swallowReplyTo("under-way");
        Traffic underWay = stack.send(1, 1, n -> gateway.add("slow", job("under-way")));
        lost.awaitReply();

        reload(setup.with("""
        queues: { jobs: { prefix: other }, flushed: { prefix: other }, slow: { redis: { timeout: 500ms } } }
        """));

        steady.awaitMore(10);
        steady.stop();
        assertThat(redis.texts("KEYS", "other:jobs-split-*")).isEmpty();
        assertThat(flush.finish().get(0).status()).isEqualTo(200);
        assertThat(underWay.finish().get(0).outcome()).isEqualTo("202 deferred redis_timeout");
    }

    private void start(String queues) {
        setup = withAdminToken().with(queues);
        gateway = setup.start();
    }

    private void reload(GatewaySetup edited) {
        edited.reload(gateway);
    }
}
