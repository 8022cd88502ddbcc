package dev.forebay.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.fixture.TestClock;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It fills the pool that all evaluators share")
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class EvaluatorTest {
    private static final int PLENTY = 100_000;

    private final Vertx vertx = Vertx.vertx();
    private final TestClock clock = new TestClock();
    private final Evaluator evaluator = new Evaluator(clock);
    private final Semaphore started = new Semaphore(0);
    private final Semaphore mayEnd = new Semaphore(0);
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    @AfterEach
    void freeThePool() {
        mayEnd.release(PLENTY);
        vertx.close().await();
    }

    @Test
    void fiveHundredBusySourcesShareAFewThreads() {
        List<CompletableFuture<String>> results = Stream.generate(() -> new Evaluator(clock))
                .limit(500)
                .flatMap(source -> stall(source, 2).stream())
                .toList();
        started.acquireUninterruptibly(Evaluator.THREADS);
        mayEnd.release(PLENTY);

        assertThat(results).map(CompletableFuture::join).hasSize(1000).containsOnly("done");
        assertThat(threads).hasSize(Evaluator.THREADS);
    }

    @Test
    void aPartyWhoseWorkNeverEndsHoldsUpNoOther() {
        stall(evaluator, "slow", 10 * Evaluator.THREADS);
        started.acquireUninterruptibly(Evaluator.SHARE);

        assertThat(run(evaluator, "quiet", () -> "calm").join()).isEqualTo("calm");

        assertThat(threads).hasSize(Evaluator.SHARE);
    }

    @Test
    void aPartyWithMuchWaitingWorkLetsAnotherInBetween() {
        IntStream.range(0, Evaluator.SHARE_OF_ALL_PARTIES).forEach(n -> stall(evaluator, "slow " + n, 1));
        started.acquireUninterruptibly(Evaluator.SHARE_OF_ALL_PARTIES);
        AtomicInteger order = new AtomicInteger();
        List<Future<Integer>> places = vertx.executeBlocking(() -> IntStream.rangeClosed(0, 100)
                        .mapToObj(n -> evaluator.run(n < 100 ? "loud" : "quiet", order::incrementAndGet))
                        .toList())
                .await();

        mayEnd.release();

        assertThat(places.get(100).await()).isEqualTo(2);
    }

    @Test
    void aSourceWhoseWorkNeverEndsHoldsUpNoOther() {
        List<CompletableFuture<String>> stalled = stall(evaluator, 10 * Evaluator.THREADS);
        started.acquireUninterruptibly(Evaluator.SHARE);

        assertThat(run(new Evaluator(clock), () -> "calm").join()).isEqualTo("calm");

        assertThat(threads).hasSize(Evaluator.SHARE);
        assertThat(stalled).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void whenEveryThreadIsBusyTheFirstFreeOneGoesToASourceThatHasNone() {
        List<String> order = new CopyOnWriteArrayList<>();
        for (int i = 0; i < Evaluator.THREADS / Evaluator.SHARE; i++) {
            Evaluator busy = new Evaluator(clock);
            stall(busy, Evaluator.SHARE);
            var unused = run(busy, () -> order.add("backlog"));
        }
        started.acquireUninterruptibly(Evaluator.THREADS);
        CompletableFuture<Boolean> calm = run(evaluator, () -> order.add("calm"));

        mayEnd.release();

        calm.join();
        assertThat(order).startsWith("calm");
    }

    @Test
    void workThatHasWaitedTooLongIsRefusedWithoutRunning() {
        stall(evaluator, Evaluator.SHARE);
        started.acquireUninterruptibly(Evaluator.SHARE);
        CompletableFuture<String> late = stall(evaluator, 1).get(0);
        clock.advance(1);
        CompletableFuture<String> justInTime = run(evaluator, () -> "done");
        clock.advance(Evaluator.PATIENCE_MILLIS);

        mayEnd.release(PLENTY);

        assertThatThrownBy(late::join).hasCauseInstanceOf(RejectedExecutionException.class);
        assertThat(justInTime.join()).isEqualTo("done");
        assertThat(started.availablePermits()).isZero();
    }

    @Test
    void workBeyondAFullQueueIsRefusedAtOnce() {
        stall(evaluator, Evaluator.SHARE);
        CompletableFuture<?> queued = Samples.onLoop(
                vertx,
                () -> Future.all(Stream.generate(() -> evaluator.run(() -> "done"))
                        .limit(Evaluator.MAX_WAITING)
                        .toList()));

        assertThatThrownBy(run(evaluator, () -> "done")::join).hasCauseInstanceOf(RejectedExecutionException.class);

        mayEnd.release(PLENTY);
        queued.join();
    }

    @Test
    void failedWorkGivesItsThreadBack() {
        for (int i = 0; i <= Evaluator.SHARE; i++) {
            CompletableFuture<String> failed = run(evaluator, () -> {
                throw new LinkageError("broken");
            });
            assertThatThrownBy(failed::join).hasRootCauseMessage("broken");
        }
    }

    @Test
    void worksOffTheEventLoopAndAnswersOnIt() {
        CompletableFuture<List<Boolean>> onLoop = Samples.onLoop(
                vertx,
                () -> evaluator
                        .run(Context::isOnEventLoopThread)
                        .map(working -> List.of(working, Context.isOnEventLoopThread())));

        assertThat(onLoop.join()).containsExactly(false, true);
    }

    private List<CompletableFuture<String>> stall(Evaluator source, int times) {
        return stall(source, "", times);
    }

    /** Submits work that lasts until the test lets it end. */
    private List<CompletableFuture<String>> stall(Evaluator source, String party, int times) {
        Supplier<String> work = () -> {
            threads.add(Thread.currentThread());
            started.release();
            mayEnd.acquireUninterruptibly();
            return "done";
        };
        return Stream.generate(() -> run(source, party, work)).limit(times).toList();
    }

    private <T> CompletableFuture<T> run(Evaluator source, Supplier<T> work) {
        return run(source, "", work);
    }

    private <T> CompletableFuture<T> run(Evaluator source, String party, Supplier<T> work) {
        return Samples.onLoop(vertx, () -> source.run(party, work));
    }
}
