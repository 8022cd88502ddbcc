package dev.forebay.drain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.maintenance.KnownBacklogs;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxCounts.Changes;
import dev.forebay.outbox.OutboxCounts.Work;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.RedisFault;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TurnSchedulerTest extends DrainFixture {
    private final TurnScheduler scheduler = new TurnScheduler(drain, metrics);
    private final KnownBacklogs known = new KnownBacklogs();
    private final Queue queue = queue("");

    @Test
    void aBacklogIsReplayedToItsEndWithoutAnotherPoll() {
        store(rows(1100));

        poll(pending(queue));

        assertThat(table.pending).isEmpty();
    }

    @Test
    void backlogsTakeTurnsSoThatALongOneStarvesNoOther() {
        Work[] found = backlogs(6, 501);

        poll(found);

        assertThat(redis.replays)
                .extracting(replay -> replay.queue().name())
                .containsExactly("q0", "q1", "q2", "q3", "q4", "q5", "q0", "q1", "q2", "q3", "q4", "q5");
    }

    @Test
    void fourBacklogsWorkAtOnceAndNoneTwice() {
        Work[] found = backlogs(6, 1);
        List<Runnable> stalled = Stream.generate(redis::willStall).limit(6).toList();

        poll(found[0]);
        poll(found);
        assertThat(redis.replays).extracting(replay -> replay.queue().name()).containsExactly("q0", "q1", "q2", "q3");
        stalled.get(2).run();
        loop.runTasks();
        assertThat(redis.replays).hasSize(5);
    }

    @Test
    void slowBatchesGiveUpTheirPlacesUpToSixteenInAll() {
        Work[] found = backlogs(20, 1);
        IntStream.range(0, 20).forEach(i -> redis.willStall());

        for (int atWork : List.of(4, 8, 12, 16, 16)) {
            poll(found);
            assertThat(redis.replays).hasSize(atWork);
            loop.fireTimers();
        }
    }

    @Test
    void aBacklogThatBacksOffGetsNoTurnUntilItIsDue() {
        store(rows(1));
        redis.willFail("NOPERM");
        poll(pending(queue));
        calls();

        poll(pending(queue));
        assertThat(calls()).isEmpty();
        clock.advance(50);
        poll(pending(queue));
        assertThat(table.pending).isEmpty();
    }

    @Test
    void rowsForAnotherDestinationOrAChannelAreLeftAlone() {
        poll(
                work(new Backlog("jobs:2", Backlog.Relation.FOREIGN, queue, "", ""), true, 0L),
                work(new Backlog("other", Backlog.Relation.UNKNOWN, null, "", ""), true, 0L),
                work(backlogOf(queue("type: pubsub")), true, 0L));

        assertThat(calls()).isEmpty();
        assertThat(scheduler.hasBacklogs()).isFalse();
    }

    @Test
    void aBacklogThatIsGoneFreesItsResultsInRedisOnceItsTurnIsOver() {
        store(rows(1));
        Runnable arrive = redis.willStall();
        poll(pending(queue));
        poll();
        assertThat(scheduler.hasBacklogs()).isTrue();
        arrive.run();
        loop.runTasks();
        calls();

        poll(work(backlogOf(queue), false, null));

        assertThat(calls()).containsExactly("forget 1");
        assertThat(scheduler.hasBacklogs()).isFalse();
    }

    @Test
    void aBacklogThatGoesWhileItWaitsForAPlaceGetsNoTurn() {
        Work[] found = backlogs(5, 1);
        List<Runnable> stalled = Stream.generate(redis::willStall).limit(4).toList();
        poll(found);

        poll(found[0], found[1], found[2], found[3]);
        stalled.forEach(Runnable::run);
        loop.runTasks();

        assertThat(redis.replays).hasSize(4);
    }

    @Test
    void aTurnThatExpiresRowsDuringAnOutageKeepsTheDrainBusy() {
        Work work = pending(queue("maxAge: 1h"));
        redis.node.failed(new RedisFault(RedisFault.TIMEOUT, "down"));
        outbox.instead.put("expire", () -> Future.succeededFuture(5));
        poll(work);
        clock.advance(HOUSEKEEPING);

        poll(work);

        assertThat(scheduler.update(List.of(work))).isTrue();
    }

    @Test
    void aQueueThatIsReadAgainUnchangedKeepsItsDrainerAndAChangedOneGetsANewOne() {
        Queue changed = queue("maxAge: 1h");
        store(rows(1));
        redis.willFail("NOPERM");
        poll(pending(queue));
        calls();

        poll(pending(queue("")));
        assertThat(calls()).as("calls while the first drainer backs off").isEmpty();
        poll(pending(changed));
        assertThat(redis.last().queue()).isEqualTo(changed);
    }

    @Test
    void aQueueThatChangesInALongReplayEndsItsBatchAndGoesOnWithTheNewSettings() {
        Queue changed = queue("maxAge: 1h");
        store(rows(1100));
        Runnable arrive = redis.willStall();
        poll(pending(queue));
        poll(pending(changed));
        assertThat(redis.replays).hasSize(1);

        arrive.run();
        loop.runTasks();
        poll(pending(changed));

        assertThat(redis.replays).extracting(FakeRedis.Replay::queue).containsExactly(queue, changed, changed);
        assertThat(table.pending).isEmpty();
    }

    @Test
    void aQueueThatIsRemovedInALongReplayKeepsTheRestOfItsRows() {
        Work removed = work(new Backlog(KEY, Backlog.Relation.UNKNOWN, null, "", ""), true, null);
        store(rows(1100));
        Runnable arrive = redis.willStall();
        poll(pending(queue));
        poll(removed);

        arrive.run();
        loop.runTasks();
        poll(removed);

        assertThat(table.pending).hasSize(600);
        assertThat(calls()).as("calls, with no end of the backlog among them").endsWith("close");
        assertThat(scheduler.hasBacklogs()).isFalse();
    }

    @Test
    void stoppingWaitsForTheTurnUnderWayAndThenGivesUpAllLocks() {
        store(rows(1100));
        Runnable arrive = redis.willStall();
        poll(pending(queue));
        calls();

        Future<?> stopped = scheduler.stop();
        assertThat(stopped.isComplete()).isFalse();
        arrive.run();
        loop.runTasks();

        assertThat(calls()).containsExactly("close", "releaseAllLocks");
        assertThat(stopped.succeeded()).isTrue();
    }

    @Test
    void theDrainIsBusyForASecondAfterAReplayOrAWaking() {
        store(rows(1));
        assertThat(scheduler.update(List.of())).isFalse();
        poll(pending(queue));

        clock.advance(999);
        assertThat(scheduler.update(List.of())).isTrue();
        clock.advance(1);
        assertThat(scheduler.update(List.of())).isFalse();
        assertThat(scheduler.update(List.of(work(backlogOf(queue), false, 0L)))).isTrue();
        assertThat(calls()).endsWith("wake");
    }

    private void poll(Work... found) {
        scheduler.update(known.take(new Changes<>(List.of(found), true, Map.of(), false)));
        loop.runTasks();
    }

    private static Work pending(Queue queue) {
        return work(backlogOf(queue), true, null);
    }

    private Work[] backlogs(int count, int rowsEach) {
        List<Work> found = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            String name = "q" + i;
            rows(rowsEach).forEach(row -> outbox.table(name).pending.put(row.seq(), row));
            found.add(pending(new Queue(name, queue.config())));
        }
        return found.toArray(Work[]::new);
    }
}
