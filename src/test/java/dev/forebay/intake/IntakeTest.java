package dev.forebay.intake;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.forebay.base.Intervals;
import dev.forebay.base.Json;
import dev.forebay.config.Config;
import dev.forebay.config.Configs;
import dev.forebay.fixture.TestClock;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.Destinations;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.outbox.OutboxFailure;
import dev.forebay.outbox.OutboxWriter;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.topology.RedisNodes;
import dev.forebay.services.Services;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Intake with a Redis that has never answered, and an outbox whose every insert the test completes. */
class IntakeTest {
    private record Insert(List<OutboxWriter.NewRow> rows, long timeout, Promise<OutboxWriter.Stored> result) {}

    private final Vertx vertx = Vertx.vertx();
    private final Context loop = vertx.getOrCreateContext();
    private final TestClock clock = new TestClock();
    private final BlockingQueue<Insert> inserts = new LinkedBlockingQueue<>();
    private final AtomicInteger nudges = new AtomicInteger();
    private QueueRegistry queues;
    private Intakes shared;
    private Intake intake;

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {}                                  | {}              | PENDING   | DEFERRED | REDIS_UNAVAILABLE
        { outbox: always }                  | {}              | PENDING   | DEFERRED | OUTBOX_ALWAYS
        { maxWaiting: 1, groups: {} }       | {}              | PENDING   | DEFERRED | GROUPED
        { maxWaiting: 1, groups: { rateLimit: { max: 1, duration: 1s } } } | {} | PENDING | DEFERRED | RATE_LIMITED
        {}                                  | {"delay": 9000} | PENDING   | DEFERRED | REDIS_UNAVAILABLE
        { type: stream }                    | {"delay": 9000} | SCHEDULED | DEFERRED | SCHEDULED
        { type: redisq }                    | {"delay": 9000} | SCHEDULED | DEFERRED | REDIS_UNAVAILABLE
        { maxJobSize: 1B }                  | {}              | PARKED    | PARKED   | JOB_TOO_LARGE
        { maxAge: 1s }                      | {}              | EXPIRED   | EXPIRED  |
        """)
    void aJobIsAnsweredOnlyOnceItsRowIsCommitted(
            String queue, String options, RowState row, Status status, Reason reason) {
        start(queue);

        Future<Outcome> outcome = submit(job(options).occurredAt(clock.epochMillis() - 2000));
        Insert insert = nextInsert();

        assertThat(insert.rows()).extracting(OutboxWriter.NewRow::state).containsExactly(row);
        assertThat(outcome.isComplete()).isFalse();
        commit(insert, 1);
        assertThat(outcome.await()).isEqualTo(new Outcome(status, reason, null, 0));
        assertThat(nudges).hasValue(row == RowState.PENDING ? 1 : 0);
    }

    @Test
    void jobsThatGatherBehindAWriteShareTheNextAndThoseBeyondTheLimitFail() {
        start("{}");
        submit(job("{}"));
        Insert first = nextInsert();
        Job second = job("{}");
        Job third = job("{}");
        Future<Outcome> fits = submit(second);
        Future<Outcome> beyond = submit(third);

        commit(first, 1);
        Insert next = nextInsert();
        commit(next, 1);

        assertThat(next.rows()).extracting(row -> row.job().id()).containsExactly(second.id(), third.id());
        assertThat(fits.await().status()).isEqualTo(Status.DEFERRED);
        assertThat(beyond.await()).isEqualTo(Outcome.failed(Reason.QUEUE_FULL));
    }

    @Test
    void theWaitForAWriteCountsAgainstTheDeadline() {
        start("{}");
        submit(job("{}"));
        Insert slow = nextInsert();
        Future<Outcome> late = submit(job("{}"));
        clock.advance(1000);
        submit(job("{}"));
        clock.advance(700);

        commit(slow, 1);

        assertThat(late.await()).isEqualTo(Outcome.failed(Reason.OVERLOADED));
        assertThat(nextInsert().timeout()).isEqualTo(500 + 1500 - 700);
    }

    @Test
    void aFailedInsertFailsItsJobAndNoLaterJobWaitsForTheOutbox() {
        start("{}");
        Future<Outcome> outcome = submit(job("{}"));
        Insert insert = nextInsert();

        loop.runOnContext(now -> insert.result().fail(new OutboxFailure("no reply", true, true)));

        assertThat(outcome.await()).isEqualTo(Outcome.failed(Reason.OUTBOX_UNAVAILABLE));
        assertThat(submit(job("{}")).await()).isEqualTo(Outcome.failed(Reason.OUTBOX_UNAVAILABLE));
        assertThat(inserts).isEmpty();
        assertThat(shared.isReady()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"{ outbox: never }, FAILED", "{ type: pubsub }, DROPPED"})
    void aQueueWithoutAnOutboxSaysSoAtOnce(String queue, Status status) {
        start(queue);

        assertThat(submit(job("{}")).await()).isEqualTo(new Outcome(status, Reason.REDIS_UNAVAILABLE, null, 0));
        assertThat(inserts).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"15000, DEFERRED", "15001, FAILED"})
    void aRowInDoubtStaysPendingAndIsNotAcknowledgedOnceItsReceiptMayBeGone(long commitAfter, Status status) {
        start("{ type: redisq }");
        Queue queue = queues.find("q");
        UnconfirmedWrite write = new UnconfirmedWrite("token", 3);
        Arrival arrival = new Arrival(
                queue,
                job("{\"delay\": 9000}"),
                clock.monotonicMillis(),
                true,
                shared.services.metrics().of(queue.config()));
        arrival.becomeInDoubt(write, Reason.REDIS_TIMEOUT);

        new Spiller(shared, writer()).store(queue, List.of(arrival), Reason.BACKLOG, Long.MAX_VALUE);
        Insert insert = nextInsert();
        clock.advance(commitAfter);
        commit(insert, 1);

        assertThat(insert.rows())
                .containsExactly(new OutboxWriter.NewRow(arrival.job, RowState.PENDING, Reason.REDIS_TIMEOUT, write));
        assertThat(arrival.outcome().await().status()).isEqualTo(status);
    }

    @Test
    void rowsCountAsHeldOnlyWhileTheDrainKeepsSayingSo() {
        start("{ maxWaiting: 1 }");
        Backlog own = new Backlog("q", Backlog.Relation.OWN, queues.find("q"), "", "");
        shared.gauges()
                .observe(Map.of(
                        "q", new OutboxCounts.Depth(own, 4, 0, 0, new OutboxCounts.Head(1, 60_000), false, 0, 1000)));
        OutboxGauges.Totals totals = shared.gauges().byName().get("q");

        assertThat(totals.byPolicy()).isEqualTo(new OutboxGauges.Waiting(4, 60));
        assertThat(totals.forFault().rows()).isZero();
        clock.advance(4000);
        assertThat(totals.byPolicy().rows()).isZero();
        assertThat(totals.forFault()).isEqualTo(new OutboxGauges.Waiting(4, 5));
    }

    private void start(String queue) {
        Config config = Configs.of("queues: { q: " + queue + " }");
        queues = new QueueRegistry(config.queues());
        Metrics metrics = new Metrics(queues);
        RedisNodes redis = RedisNodes.forIntake(config.redis(), config.queues(), metrics, () -> "");
        shared = new Intakes(
                new Services(queues, new Destinations(queues, null), redis, metrics, clock, Intervals.DEFAULT),
                config.postgres(),
                nudges::incrementAndGet);
        shared.outboxHealth.recovered();
        intake = onLoop(() -> new LoopIntake(vertx, shared, new RedisLinks(vertx, redis), writer()));
    }

    private OutboxWriter writer() {
        return new OutboxWriter() {
            @Override
            public Future<Stored> insert(Queue queue, List<NewRow> rows, long maxBacklog, long timeout) {
                Insert insert = new Insert(rows, timeout, Promise.promise());
                inserts.add(insert);
                return insert.result().future();
            }

            @Override
            public Future<Void> probe() {
                throw new UnsupportedOperationException();
            }

            @Override
            public Future<Void> parkDeadLetters(Queue queue, List<Job> letters) {
                throw new UnsupportedOperationException();
            }
        };
    }

    private Job job(String options) {
        return Job.arriving(
                "work",
                "{}".getBytes(StandardCharsets.UTF_8),
                JobOptions.parse(Json.tree(options)),
                clock.epochMillis());
    }

    private Future<Outcome> submit(Job job) {
        return onLoop(() -> intake.submit(queues.find("q"), job));
    }

    private Insert nextInsert() {
        return requireNonNull(assertDoesNotThrow(() -> inserts.poll(30, TimeUnit.SECONDS)), "no insert came");
    }

    private void commit(Insert insert, int rows) {
        onLoop(() -> insert.result().tryComplete(new OutboxWriter.Stored(rows, 1)));
    }

    private <T> T onLoop(Supplier<T> work) {
        Promise<T> result = Promise.promise();
        loop.runOnContext(now -> result.complete(work.get()));
        return result.future().await();
    }
}
