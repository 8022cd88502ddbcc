package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.throughout;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.job.IdempotencyKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Idempotency records are small, and never keep jobs out of Redis. */
class IdempotencyMemoryIT extends BacklogTest {
    private static final String LATER = "{\"delay\":3600000}";
    private static final Duration MANY_SWEEPS = GatewaySetup.SWEEP.multipliedBy(8);

    @BeforeEach
    void spareTheDisk() {
        redis.configure("appendonly", "no");
    }

    @ParameterizedTest
    @CsvSource({"events, events, 1", "events, events, 40", "jobs, bull:jobs, 2", "live, {live}, 2"})
    void recordTakesUnder21BytesAndStillCounts(String queue, String key, int thousands) {
        RunningGateway gateway =
                setup().with("queues: { live: { type: pubsub } }").start();
        String thousand = times(1000, job("work"));
        IntStream.range(0, thousands).forEach(n -> gateway.addWithKey(queue, thousand, "key " + n));

        awaitPacked(key);
        long bytes = redis.bytesUnder("forebay:" + key + ":*marks");
        assertThat(bytes).isBetween(16_000L * thousands, 21_000L * thousands);
        gateway.awaitMetric(1000 * thousands, "forebay_idempotency_records", "queue=" + queue);
        eventually(() -> assertThat(gateway.metric("forebay_redis_idempotency_bytes"))
                .isCloseTo((double) bytes, withinPercentage(15)));
        assertThat(statusOf(gateway, queue).at("/idempotency/records").asInt()).isEqualTo(1000 * thousands);
        assertThat(gateway.addWithKey(queue, thousand, "key 0").each("status")).containsOnly("duplicate");
        assertThat(gateway.addWithKey(queue, thousand, "new").each("status")).doesNotContain("duplicate");
    }

    /** Nothing but a scan leads to the queue that has the records. */
    @ParameterizedTest
    @ValueSource(ints = {96, 120})
    void redisThatUnpackedRecordsHaveStalledRecoversAndKeepsThemAll(int percent) {
        store("tenant-1", 60_000, ofDays(1));
        redis.limitTo(percent);
        RunningGateway gateway = setup().start();
        ledger.record(gateway.add("events", times(100, job("work"))));

        postgres.awaitEmptyOutbox();
        awaitPacked("tenant-1");
        awaitDirectWrites(gateway, "events");
        ledger.assertEachArrivedOnce(redis.streamed("events"));
        gateway.awaitMetric(60_000, "forebay_idempotency_records", "queue=tenant-*");
        assertThat(gateway.metric("forebay_idempotency_forgotten_total")).isZero();
        assertThat(IntStream.range(0, 60).mapToObj(n -> repeat(gateway, "tenant-1", 1000 * n)))
                .containsOnly("200 duplicate");
    }

    @Test
    void recordsThatABacklogKeepsPastTheirEndArePackedToo() {
        RunningGateway gateway = setup().with(Route.THROUGH_OUTBOX.config).start();
        answer(gateway, "POST /queues/events/pause");
        gateway.addWithKey("events", job("repeat"), "key 7").id();
        postgres.execute("UPDATE forebay.outbox SET arrived_at = arrived_at - interval '30 hours',"
                + " release_at = arrived_at - interval '30 hours', dedup_until = dedup_until - interval '30 hours'");
        store("events", 5000, ofHours(-12));

        awaitPacked("events");
        answer(gateway, "POST /queues/events/resume");
        postgres.awaitEmptyOutbox();
        assertThat(redis.streamed("events")).isEmpty();
        eventually(() -> assertThat(redis.texts("KEYS", "forebay:*marks")).isEmpty());
    }

    @Test
    void packedRecordOutlivesItsWindowForAnotherOutboxsScheduledRepeat() {
        String shortWindow = "queues: { events: { idempotencyWindow: 3s } }";
        FaultProxy network = stack.proxyTo(redis);
        RunningGateway one = setup().redis(network.url()).with(shortWindow).start();
        RunningGateway other =
                setup().with("postgres: { schema: other }").with(shortWindow).start();
        ledger.record(one.addWithKey("events", job("first"), "key"));
        one.addWithKey("events", job("repeat", LATER), "key").id();
        ledger.record(other.addWithKey("events", times(1000, job("work")), "others"));
        awaitPacked("events");

        other.awaitMetric(1, "forebay_idempotency_records", "queue=events");
        cutOff(one, network);
        throughout(
                MANY_SWEEPS,
                () -> assertThat(redis.number("EXISTS", "forebay:events:packed-marks"))
                        .isOne());
        network.restore();
        postgres.execute("UPDATE forebay.outbox SET release_at = now()");
        postgres.awaitEmptyOutbox();
        ledger.assertEachArrivedOnce(redis.streamed("events"));
        eventually(
                () -> assertThat(redis.texts("KEYS", "forebay:events:*marks")).isEmpty());
        assertThat(redis.texts("KEYS", "forebay:events:holds:*")).isEmpty();
    }

    @Test
    void repeatOfAReusedKeyIsToldTheLongerIdOncePacked() {
        RunningGateway brief = withQueue("idempotencyWindow: 200ms").start();
        RunningGateway gateway = setup().start();
        String plain = brief.addWithKey("jobs", job("first"), "key").id();
        awaitClock(System.currentTimeMillis() + 300);
        String longer = gateway.addWithKey("jobs", job("second"), "key").id();
        gateway.addWithKey("jobs", times(100, job("work")), "others");

        awaitPacked("bull:jobs");
        Reply repeat = gateway.addWithKey("jobs", job("repeat"), "key");
        assertThat(repeat.outcome()).isEqualTo("200 duplicate");
        assertThat(repeat.id()).isEqualTo(longer).startsWith(plain + "-");
    }

    @Test
    void fullRedisForgetsJustEnoughOfTheRecordsClosestToTheirEnd() {
        store("events", 80_000, ofHours(1));
        store("tenant-1", 120_000, ofHours(2));
        RunningGateway gateway = setup().start();
        awaitPacked("events");
        awaitPacked("tenant-1");
        redis.limitTo(80);
        throughout(
                MANY_SWEEPS,
                () -> assertThat(gateway.metric("forebay_idempotency_forgotten_total"))
                        .isZero());

        redis.limitTo(87);
        gateway.awaitMetric(1, "forebay_redis_spilling");
        awaitDirectWrites(gateway, "events");
        postgres.awaitEmptyOutbox();

        ledger.assertEachArrivedOnce(redis.streamed("events"));
        eventually(() -> {
            JsonNode status = answer(gateway, "GET /status").at("/redis/0");
            long forgotten = status.at("/idempotency/forgotten").asLong();
            assertThat(status.at("/idempotency/records").asLong()).isEqualTo(200_000 - forgotten);
            assertThat(100
                            * status.get("usedBytes").asLong()
                            / status.get("limitBytes").asLong())
                    .isBetween(60L, 84L);
            assertThat(gateway.metric("forebay_idempotency_forgotten_total", "queue=events"))
                    .isEqualTo((double) forgotten);
            assertThat(gateway.log()).contains("ERROR Idempotency records left Redis");
        });
        assertThat(IntStream.range(0, 20).mapToObj(n -> repeat(gateway, "events", n)))
                .contains("201 enqueued");
        assertThat(repeat(gateway, "tenant-1", 0)).isEqualTo("200 duplicate");
    }

    @Test
    void manyQueuesWithFewRecordsEachAreForgottenToo() {
        IntStream.range(0, 3000).forEach(n -> store("tenant-" + n, 30, ofHours(1 + n)));
        redis.limitTo(97);
        RunningGateway gateway = setup().with("redis: { forgetAbove: 10% }").start();

        awaitDirectWrites(gateway, "events");
        assertThat(repeat(gateway, "tenant-0", 0)).isEqualTo("201 enqueued");
        assertThat(repeat(gateway, "tenant-2999", 0)).isEqualTo("200 duplicate");
    }

    @ParameterizedTest
    @CsvSource({"never, 100000", "50%, 20000", "3%, 10000"})
    void nothingIsForgottenIfThatIsOffOrOtherKeysFillRedis(String share, int records) {
        store("events", records, ofHours(1));
        RunningGateway gateway =
                setup().with("redis: { forgetAbove: " + share + " }").start();
        awaitPacked("events");
        redis.limitTo(100);
        gateway.awaitMetric(1, "forebay_redis_spilling");

        gateway.awaitMetric(records, "forebay_idempotency_records");
        throughout(
                MANY_SWEEPS,
                () -> assertThat(gateway.metric("forebay_idempotency_records")).isEqualTo(records));
    }

    @Test
    void recordsThatRedisRefusesToPackAreReportedAndNotForgotten() {
        store("events", 60_000, ofHours(1));
        redis.limitTo(96);
        String url = redis.urlOfUser("narrow", "+@all", "~events*", "~forebay:events:*");

        RunningGateway gateway = setup().redis(url).start();

        gateway.awaitMetric(1, "forebay_redis_spilling");
        throughout(
                MANY_SWEEPS,
                () -> assertThat(redis.number("ZCARD", "forebay:events:marks")).isEqualTo(60_000));
        eventually(() -> assertThat(gateway.log()).containsOnlyOnce("refuses to pack idempotency records"));
    }

    private GatewaySetup setup() {
        return withAdminToken().with("queues: { 'tenant-*': { type: stream } }").sweepingOften();
    }

    /** Stores the records of numbered keys as format 1 did. Their windows end a millisecond apart. */
    private void store(String stream, int count, Duration endingIn) {
        long end = System.currentTimeMillis() + endingIn.toMillis();
        for (int first = 0; first < count; first += 5000) {
            List<Object> arguments = new ArrayList<>(List.of("forebay:" + stream + ":marks"));
            for (int n = first; n < Math.min(first + 5000, count); n++) {
                IdempotencyKey key = IdempotencyKey.of(end + n, "client", "tests", stream, "key " + n, "0");
                arguments.addAll(List.of(key.until(), key.digest()));
            }
            redis.call("ZADD", arguments.toArray());
        }
    }

    private static String repeat(RunningGateway gateway, String queue, int number) {
        return gateway.addWithKey(queue, job("repeat"), "key " + number).outcome();
    }

    private void awaitPacked(String queueKey) {
        eventually(() -> assertThat(redis.texts("KEYS", "forebay:" + queueKey + ":*marks"))
                .containsExactly("forebay:" + queueKey + ":packed-marks"));
    }
}
