package dev.forebay.consume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.forebay.config.Configs;
import dev.forebay.fixture.TestClock;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.queue.Queue;
import dev.forebay.redis.stream.Leases;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class LongPollsTest {
    private static final Queue FEED =
            Configs.of("queues: { feed: { type: stream } }").queues().find("feed");
    private static final List<DeliveredEvent> EVENTS =
            List.of(new DeliveredEvent("id", "name", new byte[0], 0, 0, 1, "receipt", null));

    private record Ask(String group, int most, Promise<List<DeliveredEvent>> answer) {}

    private record Pause(long millis, Runnable then) {}

    private final class FakeLooks implements QuietGroups.Looks {
        @Override
        public Object serverOf(Queue stream) {
            return "one server";
        }

        @Override
        public Future<List<Leases.Sight>> look(List<Leases.Look> asked) {
            looks.add(asked);
            return Future.succeededFuture(Collections.nCopies(asked.size(), sight));
        }
    }

    private final List<List<Leases.Look>> looks = new ArrayList<>();
    private Leases.Sight sight = new Leases.Sight(null, null);
    private final TestClock clock = new TestClock();
    private final Deque<Ask> asks = new ArrayDeque<>();
    private final Deque<Pause> pauses = new ArrayDeque<>();
    private final LongPolls polls = new LongPolls(
            (queue, group, most) -> {
                asks.add(new Ask(group, most, Promise.promise()));
                return asks.getLast().answer().future();
            },
            new QuietGroups(new FakeLooks(), 1),
            clock,
            (millis, task) -> pauses.add(new Pause(millis, task)),
            new Semaphore(3));

    @Test
    void onlyTheFirstConsumerOfEachGroupAsksRedis() {
        poll("a", 1, 1000);
        poll("a", 2, 1000);
        poll("b", 3, 1000);

        assertThat(asks).extracting(Ask::group, Ask::most).containsExactly(tuple("a", 1), tuple("b", 3));
    }

    @Test
    void eventsGoToTheFirstConsumerAndTheNextAsksWithoutAPause() {
        Future<List<DeliveredEvent>> first = poll("a", 1, 1000);
        Future<List<DeliveredEvent>> second = poll("a", 2, 1000);
        answer(EVENTS);

        assertThat(first.result()).isEqualTo(EVENTS);
        assertThat(second.isComplete()).isFalse();
        assertThat(endPause()).isZero();
        assertThat(asks).extracting(Ask::most).containsExactly(2);
    }

    @Test
    void anEmptyStreamIsAskedLessAndLessOftenUpToALimit() {
        poll("a", 1, 1000);
        List<Long> taken = new ArrayList<>();
        while (taken.size() < 7) {
            answer(List.of());
            taken.add(endPause());
        }

        assertThat(taken).containsExactly(2L, 4L, 8L, 16L, 32L, 50L, 50L);
    }

    @Test
    void eachConsumerLeavesEmptyHandedWhenItsOwnWaitIsOver() {
        Future<List<DeliveredEvent>> patient = poll("a", 1, 1000);
        Future<List<DeliveredEvent>> hasty = poll("a", 1, 100);
        clock.advance(100);
        answer(List.of());
        assertThat(hasty.result()).isEmpty();
        assertThat(patient.isComplete()).isFalse();

        endPause();
        clock.advance(900);
        answer(List.of());
        assertThat(patient.result()).isEmpty();
        assertThat(pauses).isEmpty();
    }

    @Test
    void nothingIsLeasedForAConsumerThatHasGone() {
        AtomicBoolean gone = new AtomicBoolean();
        Future<List<DeliveredEvent>> poll = polls.lease(FEED, "a", 1, Duration.ofSeconds(1), gone::get);
        answer(List.of());
        gone.set(true);
        endPause();

        assertThat(asks).isEmpty();
        assertThat(poll.result()).isEmpty();
    }

    @Test
    void aFailureReachesEveryConsumerOfTheGroupAndNoOther() {
        List<Future<List<DeliveredEvent>>> all = List.of(poll("a", 1, 1000), poll("a", 1, 1000), poll("b", 1, 1000));
        asks.remove().answer().fail("down");

        assertThat(all).extracting(Future::failed).containsExactly(true, true, false);
    }

    @Test
    void consumersBeyondTheLimitMayLeaseButNotWaitUntilOneLeaves() {
        List.of("a", "b", "c").forEach(group -> poll(group, 1, 1000));
        assertThat(poll("d", 1, 1000).cause()).isInstanceOf(OutcomeUnknown.class);
        poll("e", 1, 0);
        answer(EVENTS);
        poll("f", 1, 1000);

        assertThat(asks).extracting(Ask::group).containsExactly("b", "c", "e", "f");
    }

    @Test
    void aSleepingGroupLeasesNothingUntilALookFindsItReady() {
        Future<List<DeliveredEvent>> poll = fallAsleep(60_000);
        for (int tick = 0; tick < 20; tick++) {
            endPause();
        }
        assertThat(looks).hasSize(20);
        assertThat(asks).isEmpty();

        sight = new Leases.Sight(List.of("a"), null);
        endPause();
        answer(EVENTS);
        assertThat(poll.result()).isEqualTo(EVENTS);
        assertThat(pauses).isEmpty();
    }

    @Test
    void aWaitEndsOnTimeWhileItsGroupSleeps() {
        Future<List<DeliveredEvent>> poll = fallAsleep(150);
        endPause();
        assertThat(poll.isComplete()).isFalse();

        endPause();
        assertThat(poll.result()).isEmpty();
        assertThat(pauses).isEmpty();
    }

    /** It takes 62 ms. */
    private Future<List<DeliveredEvent>> fallAsleep(long waitMillis) {
        sight = new Leases.Sight(List.of(), "tips");
        Future<List<DeliveredEvent>> poll = poll("a", 1, waitMillis);
        for (int pause = 0; pause < 5; pause++) {
            answer(List.of());
            endPause();
        }
        answer(List.of());
        return poll;
    }

    private Future<List<DeliveredEvent>> poll(String group, int most, long waitMillis) {
        return polls.lease(FEED, group, most, Duration.ofMillis(waitMillis), () -> false);
    }

    private void answer(List<DeliveredEvent> events) {
        asks.remove().answer().complete(events);
    }

    private long endPause() {
        Pause pause = pauses.remove();
        clock.advance(pause.millis());
        pause.then().run();
        return pause.millis();
    }
}
