package dev.forebay.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Clock;
import dev.forebay.base.Json;
import dev.forebay.config.Config;
import dev.forebay.fixture.TestClock;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.queue.Split;
import io.vertx.core.Vertx;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SplitsTest {
    private static final Config CONFIG = Samples.withRoutes("- { queue: a }");
    private static final long TTL = 60_000;
    private static final String WANTED = "{\"a\":1}";

    private final Vertx vertx = Vertx.vertx();
    private final TestClock clock = new TestClock();
    private final Metrics metrics = new Metrics(new QueueRegistry(CONFIG.queues()), Clock.SYSTEM);
    private final Splits splits = new Splits(CONFIG.server(), metrics, clock);

    @AfterEach
    void close() {
        metrics.close();
        vertx.close().await();
    }

    @Test
    void aSplitTakesOnlyTheMatchingJobsOfItsQueue() {
        observe(split("one", ".a == 1", TTL));

        assertThat(divert(List.of(job("a", WANTED), job("a", "{}"), job("b", WANTED))))
                .containsExactly("one", null, null);
        assertThat(counted("forebay.split.matches")).isOne();
    }

    @Test
    void jobsOfQueuesWithoutASplitWaitForNoThread() {
        observe(split("one", "true", TTL));
        List<RoutedJob> jobs = List.of(job("b", WANTED));

        assertThat(splits.divert(jobs, Samples.REQUEST).result()).isSameAs(jobs);
    }

    @Test
    void jobsThatMatchSeveralSplitsAreSpreadOverThem() {
        observe(split("one", "true", TTL), split("two", "true", TTL), split("none", "false", TTL));

        assertThat(divert(Collections.nCopies(100, job("a", WANTED))))
                .hasSize(100)
                .containsOnly("one", "two");
    }

    @Test
    void aSplitThatIsNotReadAgainLastsForWhatWasLeftWhenItWasRead() {
        long readAt = clock.monotonicMillis();
        clock.advance(TTL - 1);
        splits.observe(List.of(split("one", "true", TTL)), readAt);
        assertThat(splitOf(WANTED)).isEqualTo("one");

        clock.advance(1);
        assertThat(splitOf(WANTED)).isNull();

        observe(split("one", "true", TTL));
        assertThat(splitOf(WANTED)).isEqualTo("one");
    }

    @Test
    void aSplitThatHasEndedOrIsGoneTakesNothing() {
        observe(split("ended", "true", TTL), split("gone", "true", TTL));

        observe(split("ended", "true", 0));

        assertThat(splitOf(WANTED)).isNull();
    }

    @Test
    void anErrorLeavesOnlyThatJobInItsQueue() {
        observe(split("one", ".a + 1", TTL));

        assertThat(divert(List.of(job("a", "{\"a\":[]}"), job("a", WANTED)))).containsExactly(null, "one");
        assertThat(counted("forebay.split.faults")).isOne();
    }

    @Test
    void aRunawaySuspendsTheSplitForTenSecondsThoughItIsRenewed() {
        Split split = split("one", ".a // (\"x\" * 1e9)", TTL);
        observe(split);
        assertThat(splitOf("{}")).isNull();

        clock.advance(9_999);
        observe(split);
        assertThat(splitOf(WANTED)).isNull();

        clock.advance(1);
        assertThat(splitOf(WANTED)).isEqualTo("one");
    }

    private void observe(Split... all) {
        splits.observe(Stream.of(all).toList(), clock.monotonicMillis());
    }

    private String splitOf(String body) {
        return divert(List.of(job("a", body))).get(0);
    }

    /** The split that takes each job, or null. */
    private List<String> divert(List<RoutedJob> jobs) {
        return Samples.onLoop(vertx, () -> splits.divert(jobs, Samples.REQUEST)).join().stream()
                .map(routed -> routed.job().split())
                .toList();
    }

    private double counted(String name) {
        return metrics.counter(name, "", "queue", "a").count();
    }

    private static Split split(String id, String when, long leftMillis) {
        return new Split(
                id,
                "a",
                CONFIG.queues().find("a"),
                false,
                null,
                Json.object().put("when", when).toString(),
                TTL,
                leftMillis,
                TTL,
                false);
    }

    private static RoutedJob job(String queue, String body) {
        ExpressionInput input = Samples.input("t", body);
        return new RoutedJob(
                CONFIG.queues().find(queue),
                null,
                0,
                Job.arriving("t", input.body().json(), JobOptions.NONE, 0),
                input);
    }
}
