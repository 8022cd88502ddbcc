package dev.forebay.drain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxCounts.Work;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.TestNodes;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What backlogs cost while they cannot move, and what wakes them. */
class SleepersTest extends DrainFixture {
    private final TurnScheduler scheduler = new TurnScheduler(drain, metrics);

    @Test
    void fiveThousandHeldBacklogsGetNoTurnAndShareTheirLooks() {
        poll(backlogs(5000, "maxWaiting: 1"));
        assertThat(callsOver(10_000)).containsOnly("look", "chores");

        assertThat(callsOver(10_000)).containsOnly("look").hasSizeBetween(90, 150);
        assertThat(scheduler.isHeld("q4999")).isTrue();

        redis.room = 1;
        callsOver(2100);
        assertThat(redis.replays).hasSize(5000);
    }

    @Test
    void newRowsOfAHeldBacklogCostNoTurn() {
        List<Work> found = backlogs(100, "maxWaiting: 1");
        poll(found);
        callsOver(2000);

        poll(found);

        assertThat(callsOver(2000)).containsOnly("look", "chores").containsOnlyOnce("chores");
    }

    @Test
    void backlogsOfARedisThatIsDownCostNothingAndGoOnAtTheNextPoll() {
        redis.node.failed(new RedisFault(RedisFault.TIMEOUT, "down"));
        poll(backlogs(1000, ""));
        assertThat(callsOver(10_000)).containsExactly("chores");

        TestNodes.recover(redis.node);
        callsOver(100);

        assertThat(redis.replays).hasSize(1000);
    }

    @Test
    void anOutageGivesHeldBacklogsNoTurnButIsAFault() {
        poll(backlogs(1000, "maxWaiting: 1"));
        callsOver(2000);

        redis.node.failed(new RedisFault(RedisFault.TIMEOUT, "down"));
        assertThat(callsOver(2000)).isEmpty();
        assertThat(scheduler.isHeld("q0")).isFalse();

        TestNodes.recover(redis.node);
        assertThat(callsOver(2000)).containsOnly("look");
        assertThat(scheduler.isHeld("q0")).isTrue();
    }

    @Test
    void backlogsThatWaitForMemoryStallWithoutATurnUntilTheirQueuesAreDry() {
        redis.node.memory().observe(90, 100, false);
        poll(backlogs(10, ""));
        assertThat(callsOver(5000)).containsOnly("look", "chores");
        assertThat(metrics.of(queue("").config()).replays().isStalled("q0")).isTrue();

        redis.dry = true;
        callsOver(200);

        assertThat(redis.replays).hasSize(10);
    }

    @Test
    void aPausedBacklogGetsATurnOnlyForItsRowsInDoubtOrOnceItIsResumed() {
        Backlog backlog = backlogOf(queue(""));
        List<Work> paused = List.of(new Work(backlog, 1, null, false, false, true, true, null, true));
        store(rows(1));
        table.pausedAfter = 0L;
        poll(paused);
        assertThat(callsOver(10_000)).containsExactly("chores");

        store(List.of(inDoubt(2)));
        poll(paused);
        assertThat(callsOver(1100)).contains("settle").doesNotContain("send");

        table.pausedAfter = null;
        poll(List.of(work(backlog, true, null)));
        assertThat(table.pending).isEmpty();
    }

    @Test
    void aHeldBacklogGetsATurnWhenItsFirstRowExpires() {
        List<Work> found = backlogs(1, "maxWaiting: 1, maxAge: 10s");
        outbox.table("q0").firstEvent = Instant.now();
        poll(found);

        assertThat(callsOver(9000)).containsOnly("look", "chores");
        assertThat(callsOver(2100)).contains("expire");
    }

    @Test
    void limitedGroupsSleepUntilTheirLimitEndsOrTheOutboxChanges() {
        List<Work> found = List.of(work(backlogOf(queue("maxWaiting: 5, groups: {}")), true, null));
        redis.room = 5;
        table.limitedMillis = 10_000;
        poll(found);
        assertThat(callsOver(9000)).containsOnlyOnce("select");
        assertThat(scheduler.isHeld(KEY)).isTrue();
        assertThat(callsOver(2000)).containsOnlyOnce("select");

        store(rows(1));
        poll(found);

        assertThat(table.pending).isEmpty();
    }

    @Test
    void lockedBacklogsAreAskedAboutTogetherUntilTheLocksEnd() {
        List<Work> found = backlogs(100, "");
        found.forEach(work -> outbox.table(work.backlog().key()).lockedByAnother = true);
        poll(found);
        calls();
        assertThat(callsOver(10_000)).containsOnly("delays").hasSize(5);

        found.forEach(work -> outbox.table(work.backlog().key()).lockedByAnother = false);
        callsOver(2100);

        assertThat(redis.replays).hasSize(100);
    }

    @Test
    void aFreeJobGoesAheadOfACrowdOfBacklogsWithGroups() {
        redis.room = 1;
        List<Runnable> stalled = Stream.generate(redis::willStall).limit(3).toList();
        poll(backlogs(1000, "maxWaiting: 1, groups: {}"));
        assertThat(redis.replays).hasSameSizeAs(stalled);

        store(rows(1));
        poll(List.of(work(backlogOf(queue("maxWaiting: 1, groups: {}")), true, null)));

        assertThat(table.pending).isEmpty();
    }

    private List<Work> backlogs(int count, String settings) {
        QueueConfig config = queue(settings).config();
        return IntStream.range(0, count)
                .mapToObj(n -> {
                    outbox.table("q" + n).pending.put(1L, row(1));
                    return work(backlogOf(new Queue("q" + n, config)), true, null);
                })
                .toList();
    }

    private void poll(List<Work> changed) {
        scheduler.update(changed);
        loop.runTasks();
    }

    /** With those since the calls were last asked for. */
    private List<String> callsOver(long millis) {
        for (long passed = 0; passed < millis; passed += 100) {
            clock.advance(100);
            poll(List.of());
        }
        return calls();
    }
}
