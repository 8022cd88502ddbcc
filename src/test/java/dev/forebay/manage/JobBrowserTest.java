package dev.forebay.manage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.forebay.config.Configs;
import dev.forebay.job.JobPage;
import dev.forebay.job.JobPage.State;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.manage.JobBrowser.Ready;
import dev.forebay.outbox.DeferredJobs;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueuedJobs;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JobBrowserTest {
    private static final Queue QUEUE =
            Configs.of("queues: { jobs: {} }").queues().find("jobs");

    private final FakeStores.Outbox outbox = new FakeStores.Outbox();
    private final FakeStores.Redis redis = new FakeStores.Redis();
    private final JobBrowser browser = new JobBrowser(outbox, redis.asRedisJobs());

    @Test
    void outboxIsNotAskedWhileRedisHasMore() {
        redis.page = page("2", "a", "b");

        assertThat(list(State.WAITING, "r0", 2)).isEqualTo(page("r2", "a", "b"));
        assertThat(outbox.calls).isEmpty();
    }

    @Test
    void outboxFillsThePageAfterTheLastJobInRedis() {
        redis.page = page(null, "a");
        outbox.page = page("7", "b", "c");

        assertThat(list(State.DELAYED, "r4", 3)).isEqualTo(page("o7", "a", "b", "c"));
        assertThat(redis.calls).containsExactly("list 3 after 4");
        assertThat(outbox.calls).containsExactly("list 2 scheduled after 0");
    }

    @Test
    void fullLastPageOfRedisLeadsToTheOutboxOnlyForStatesThatItHas() {
        redis.page = page(null, "a", "b");

        assertThat(list(State.WAITING, "r0", 2).next()).isEqualTo("o0");
        assertThat(list(State.FAILED, "r0", 2).next()).isNull();
    }

    @Test
    void keptRowsAndLaterPagesNeedNoRedis() {
        list(State.PARKED, "r0", 5);
        list(State.WAITING, "o7", 5);

        assertThat(outbox.calls).containsExactly("list 5 parked after 0", "list 5 pending after 7");
        assertThat(redis.calls).isEmpty();
    }

    @Test
    void listIsNotCutShortByAStoreThatFails() {
        redis.page = page(null, "a");
        outbox.failing = "list";

        assertThat(browser.list(QUEUE, State.WAITING, null, "r0", 2).cause()).isInstanceOf(OutcomeUnknown.class);
    }

    @Test
    void countsJoinBothStoresByPriority() {
        outbox.counts = new DeferredJobs.Counts(new TreeMap<>(Map.of(1, 10L, 5, 50L)), 7);
        redis.tally = new QueuedJobs.Tally(Map.of(0, 3L, 5, 4L), 2, 1, Map.of(), true);

        JobBrowser.Counts counts = browser.count(QUEUE, null).result();

        assertThat(counts.waiting())
                .containsExactly(entry(0, new Ready(3, 0)), entry(1, new Ready(0, 10)), entry(5, new Ready(4, 50)));
        assertThat(counts.delayed()).isEqualTo(8);
        assertThat(counts.whole()).isTrue();
    }

    @Test
    void countsAreNotWholeOnceTheOutboxMayHaveLeftOutPriorities() {
        outbox.counts = new DeferredJobs.Counts(new TreeMap<>(), 0);
        IntStream.range(0, DeferredJobs.MOST_PRIORITIES)
                .forEach(i -> outbox.counts.byPriority().put(i, 1L));
        redis.tally = new QueuedJobs.Tally(Map.of(), 0, 0, Map.of(), true);

        assertThat(browser.count(QUEUE, null).result().whole()).isFalse();
    }

    private JobPage list(State state, String after, int limit) {
        return browser.list(QUEUE, state, null, after, limit).result();
    }

    private static JobPage page(String next, String... ids) {
        return new JobPage(
                Stream.of(ids)
                        .map(id -> new JobPage.Entry(id, "work", 0, "", 0, false, null))
                        .toList(),
                next);
    }
}
