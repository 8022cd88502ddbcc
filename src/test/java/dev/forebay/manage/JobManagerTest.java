package dev.forebay.manage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Clock;
import dev.forebay.config.Configs;
import dev.forebay.fixture.TestClock;
import dev.forebay.job.Cancellation;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.DeferredJobs.Effect;
import dev.forebay.outbox.DeferredJobs.Entry;
import dev.forebay.outbox.DeferredJobs.Keyed;
import dev.forebay.outbox.DeferredJobs.Rows;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.queue.Queues;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobManagerTest {
    private static final Queues QUEUES = Configs.of("queues: { jobs: {} }").queues();
    private static final Queue QUEUE = QUEUES.find("jobs");
    private static final Metrics METRICS = new Metrics(new QueueRegistry(QUEUES), Clock.SYSTEM);
    private static final long WINDOW_END = 2000;
    private static final Entry PLAIN = new Entry(Instant.EPOCH, null);
    private static final Entry WITH_KEYS_ID = keyed(WINDOW_END, true);
    private static final Rows ONLY_FOREIGN = new Rows(List.of(), false, true);

    private final FakeStores.Outbox outbox = new FakeStores.Outbox();
    private final FakeStores.Redis redis = new FakeStores.Redis();
    private final TestClock clock = new TestClock();
    private Runnable whileWaiting = () -> {};
    private final JobManager manager = new JobManager(outbox, redis.asRedisJobs(), clock, this::pass, METRICS);

    @AfterAll
    static void closeMetrics() {
        METRICS.close();
    }

    @Test
    void jobIsMissingOnlyIfBothStoresSaySo() {
        assertThat(find().result()).isEmpty();

        redis.failing = "find";
        assertUnknown(find(), "Redis");

        outbox.failing = "rowsOf";
        assertUnknown(find(), "The outbox");

        redis.failing = "none";
        assertUnknown(find(), "The outbox");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rowsOf", "find"})
    void jobInRedisIsFoundWithoutTheOutbox(String failingCall) {
        store(Effect.APPLIED, PLAIN);
        outbox.failing = failingCall;
        FoundJob queued = redis.add("id", "waiting", 0);

        assertThat(find().result()).contains(queued);
    }

    @Test
    void rowIsFoundWithoutRedis() {
        store(Effect.APPLIED, PLAIN);
        redis.failing = "find";

        assertThat(find().result()).contains(FakeStores.ROW);
    }

    @Test
    void jobInRedisHidesARowWithItsChosenIdAndIsFetchedOnce() {
        store(Effect.APPLIED_TO_POSSIBLE_REPEAT, PLAIN);
        FoundJob queued = redis.add("id", "active", 0);

        assertThat(find().result()).contains(queued);
        assertThat(redis.calls).containsExactly("find id");
    }

    @Test
    void keysIdMeansTheJobOfTheLatestWindow() {
        store(Effect.APPLIED_TO_POSSIBLE_REPEAT, WITH_KEYS_ID);
        redis.add("id", "completed", WINDOW_END);
        assertThat(find().result()).contains(FakeStores.ROW);

        FoundJob later = redis.add("id", "waiting", WINDOW_END + 1);
        assertThat(find().result()).contains(later);
    }

    @Test
    void repeatIsFoundAsTheJobThatItRepeatsWhileThatExists() {
        store(Effect.APPLIED_TO_POSSIBLE_REPEAT, WITH_KEYS_ID);
        redis.add("id", "completed", 0);
        redis.suffixOfOriginal = Optional.of("-2");
        assertThat(find().result()).contains(FakeStores.ROW);

        FoundJob original = redis.add("id-2", "waiting", 1000);
        assertThat(find().result()).contains(original);
    }

    @Test
    void rowsThatMoveDuringALookupAreReadAgain() {
        store(Effect.APPLIED, PLAIN);
        outbox.thenBecome = ONLY_FOREIGN;

        assertUnknown(find(), "another destination");
    }

    @Test
    void jobThatMayBeAdoptedIsNeverSaidToBeMissing() {
        outbox.rows = ONLY_FOREIGN;

        assertUnknown(find(), "may be adopted");
        assertUnknown(cancel(), "may be adopted");
        assertUnknown(promote(), "may be adopted");
    }

    @Test
    void jobInAnUnmergedBacklogIsLeftAlone() {
        outbox.rows = new Rows(List.of(PLAIN), true, false);

        assertUnknown(cancel(), "had not yet reached its Redis");
        assertUnknown(promote(), "had not yet reached its Redis");
        assertThat(outbox.calls).containsOnly("rowsOf");
    }

    @Test
    void rowWithAFreshIdIsCancelledWithoutRedis() {
        store(Effect.APPLIED, PLAIN);
        redis.reachable = false;

        assertThat(cancel().result()).isEqualTo(Cancellation.CANCELLED);
        assertThat(redis.calls).isEmpty();
    }

    @Test
    void possibleRepeatIsNotCancelledWithoutRedis() {
        store(Effect.APPLIED_TO_POSSIBLE_REPEAT, PLAIN);
        redis.reachable = false;
        assertUnknown(cancel(), "Redis");

        store(Effect.APPLIED_TO_POSSIBLE_REPEAT, WITH_KEYS_ID);
        assertUnknown(cancel(), "Redis");

        assertThat(redis.calls).isEmpty();
        assertThat(clock.monotonicMillis()).isZero();
    }

    @Test
    void cancelFindsNothingOnlyOnceEarlierDeletionsAreDurable() {
        assertThat(cancel().result()).isEqualTo(Cancellation.NOT_FOUND);

        outbox.failing = "confirm";
        assertUnknown(cancel(), "The outbox");
    }

    @Test
    void cancelFollowsAJobThatIsOnItsWayIntoRedis() {
        store(Effect.BLOCKED, PLAIN);
        whileWaiting = () -> {
            store(Effect.APPLIED);
            redis.add("id", "waiting", 0);
        };

        assertThat(cancel().result()).isEqualTo(Cancellation.CANCELLED);
        assertThat(redis.jobs).isEmpty();
    }

    @Test
    void blockedJobIsWaitedForUntilTheDrainShouldHaveSettledIt() {
        store(Effect.BLOCKED, PLAIN);

        assertUnknown(cancel(), "on its way into Redis");
        assertThat(clock.monotonicMillis()).isEqualTo(1525);
        assertUnknown(promote(), "on its way into Redis");
        assertThat(clock.monotonicMillis()).isEqualTo(2 * 1525);
    }

    @Test
    void cancellingARowWithAChosenIdReportsTheJobThatItRepeats() {
        store(Effect.APPLIED_TO_POSSIBLE_REPEAT, PLAIN);
        assertThat(cancel().result()).isEqualTo(Cancellation.CANCELLED);

        redis.add("id", "active", 0);
        assertThat(cancel().result()).isEqualTo(Cancellation.ACTIVE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cancellingARepeatOfAJobThatHasGoneFindsNothing(boolean hasKeysId) {
        store(Effect.APPLIED_TO_POSSIBLE_REPEAT, keyed(WINDOW_END, hasKeysId));
        redis.suffixOfOriginal = Optional.of("");

        assertThat(cancel().result()).isEqualTo(Cancellation.NOT_FOUND);
        assertThat(redis.calls).containsOnlyOnce("covers");
    }

    @Test
    void cancelSparesTheJobOfAnEarlierWindowInRedis() {
        store(Effect.APPLIED_TO_POSSIBLE_REPEAT, WITH_KEYS_ID);
        redis.add("id", "waiting", 0);
        assertThat(cancel().result()).isEqualTo(Cancellation.CANCELLED);

        redis.add("id-2", "waiting", 1000);
        redis.suffixOfOriginal = Optional.of("-2");
        assertThat(cancel().result()).isEqualTo(Cancellation.CANCELLED);
        assertThat(redis.jobs).containsOnlyKeys("id");
    }

    @Test
    void cancelSparesTheRowsOfAnEarlierWindow() {
        store(Effect.APPLIED_TO_POSSIBLE_REPEAT, keyed(WINDOW_END + 5000, true), WITH_KEYS_ID);
        redis.add("id", "waiting", WINDOW_END + 1);

        cancel();

        assertThat(outbox.calls).containsExactly("rowsOf", "cancel 1");
    }

    @Test
    void onlyADelayedRowCanBePromotedButAnyCanChangeItsPriority() {
        store(Effect.APPLIED, PLAIN);
        assertThat(promote().result()).isEqualTo(Change.Result.WRONG_STATE);
        assertThat(manager.change(QUEUE, "id", new Change(Change.Kind.PRIORITY, 3, false))
                        .result())
                .isEqualTo(Change.Result.CHANGED);

        outbox.delayed = true;
        assertThat(promote().result()).isEqualTo(Change.Result.CHANGED);
        assertThat(redis.calls).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "true, NOT_FOUND, CHANGED",
        "true, WRONG_STATE, CHANGED",
        "true, LINKED, LINKED",
        "false, CHANGED, CHANGED",
        "false, NOT_FOUND, WRONG_STATE"
    })
    void promotingAPossibleRepeatWeighsBothStores(boolean rowIsDelayed, Change.Result inRedis, Change.Result expected) {
        store(Effect.APPLIED_TO_POSSIBLE_REPEAT, PLAIN);
        outbox.delayed = rowIsDelayed;
        redis.add("id", "delayed", 0);
        redis.changed = inRedis;

        assertThat(promote().result()).isEqualTo(expected);
    }

    @Test
    void changeReachesOnlyTheJobThatTheRowRepeats() {
        store(Effect.APPLIED_TO_POSSIBLE_REPEAT, WITH_KEYS_ID);
        redis.add("id", "delayed", 0);
        promote();
        redis.suffixOfOriginal = Optional.of("-2");
        promote();

        assertThat(redis.calls).filteredOn(call -> call.startsWith("change")).containsExactly("change id-2");
    }

    @Test
    void jobInTheOutboxHasNotFailedAndCannotBeRetried() {
        assertThat(manager.change(QUEUE, "id", Change.RETRY).result()).isEqualTo(Change.Result.NOT_FOUND);

        store(Effect.APPLIED, PLAIN);
        assertThat(manager.change(QUEUE, "id", Change.RETRY).result()).isEqualTo(Change.Result.WRONG_STATE);
        assertThat(outbox.calls).doesNotContain("change");
    }

    private static Entry keyed(long until, boolean hasKeysId) {
        return new Entry(Instant.EPOCH, new Keyed(new IdempotencyKey("key", until), until - 1000, null, hasKeysId));
    }

    private static void assertUnknown(Future<?> result, String why) {
        assertThat(result.cause()).isInstanceOf(OutcomeUnknown.class).hasMessageContaining(why);
    }

    private void store(Effect effect, Entry... rows) {
        outbox.effect = effect;
        outbox.rows = new Rows(List.of(rows), false, false);
    }

    private Future<?> pass(long millis) {
        clock.advance(millis);
        whileWaiting.run();
        return Future.succeededFuture();
    }

    private Future<Optional<FoundJob>> find() {
        return manager.find(QUEUE, "id");
    }

    private Future<Cancellation> cancel() {
        return manager.cancel(QUEUE, "id");
    }

    private Future<Change.Result> promote() {
        return manager.change(QUEUE, "id", Change.PROMOTE);
    }
}
