package dev.forebay.drain;

import dev.forebay.base.Clock;
import dev.forebay.base.Intervals;
import dev.forebay.config.Configs;
import dev.forebay.fixture.TestClock;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.StoredJob;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxCounts.Work;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.redis.topology.TestNodes;
import dev.forebay.tracing.Tracing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/** What the drain works with, all fake and on the test's thread. The stores answer at once unless told otherwise. */
abstract class DrainFixture {
    static final String KEY = "jobs";
    static final long HOUSEKEEPING = Intervals.DEFAULT.housekeeping();
    static final long HOUR = 3_600_000;
    static final ReplayLog.Position START = new ReplayLog.Position(0, false, null, null);

    private final List<String> calls = new ArrayList<>();
    final TestClock clock = new TestClock();
    final FakeLoop loop = new FakeLoop();
    final FakeOutbox outbox = new FakeOutbox(calls);
    final FakeOutbox.Table table = outbox.table(KEY);
    final FakeRedis redis = new FakeRedis(TestNodes.available(queue("").config().redis()), calls);
    final Metrics metrics =
            new Metrics(new QueueRegistry(Configs.of("queues: { jobs: {} }").queues()), Clock.SYSTEM);
    boolean isOwn = true;
    final DrainContext drain = new DrainContext(
            loop.vertx,
            clock,
            Intervals.DEFAULT,
            Tracing.OFF,
            outbox,
            outbox,
            outbox,
            null,
            redis,
            (queue, key) -> isOwn);

    @AfterEach
    void closeMetrics() {
        metrics.close();
    }

    /** The settings are the inside of a YAML flow mapping. */
    static Queue queue(String settings) {
        return Configs.of("queues: { jobs: { " + settings + " } }")
                .queues()
                .named()
                .get(0);
    }

    static Backlog backlogOf(Queue queue) {
        return new Backlog(queue.name(), Backlog.Relation.OWN, queue, "server", "here");
    }

    static Work work(Backlog backlog, boolean hasPending, @Nullable Long firstDue) {
        return new Work(backlog, hasPending ? 1 : 0, firstDue, false, false, false, false, null, true);
    }

    static StoredJob row(long seq) {
        return row(seq, 2, "{}");
    }

    static StoredJob row(long seq, int bytes, String options) {
        Job job = Job.arriving("work", new byte[bytes], JobOptions.restore(options), System.currentTimeMillis());
        return new StoredJob(seq, seq, job, null);
    }

    static StoredJob inDoubt(long seq) {
        return new StoredJob(seq, seq, row(seq).job(), new UnconfirmedWrite("token", 0));
    }

    static List<StoredJob> rows(int count) {
        return LongStream.rangeClosed(1, count).mapToObj(DrainFixture::row).toList();
    }

    void store(List<StoredJob> rows) {
        rows.forEach(row -> table.pending.put(row.seq(), row));
    }

    /** Gives the calls that both stores have had since this was last asked. */
    List<String> calls() {
        List<String> since = List.copyOf(calls);
        calls.clear();
        return since;
    }
}
