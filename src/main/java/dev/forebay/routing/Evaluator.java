package dev.forebay.routing;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Clock;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the expressions of one source, one topic or the splits, on threads that all evaluators share. Each may use only
 * two at a time for one party and four in all, so that slow expressions delay no other evaluator, and one party's no
 * other party. When every thread is busy, they take turns.
 */
public final class Evaluator {
    static final int THREADS = 16;
    static final int SHARE = 2;
    static final int SHARE_OF_ALL_PARTIES = 2 * SHARE;
    static final int MAX_WAITING = 10_000;
    static final long PATIENCE_MILLIS = 750;

    /** Each level of a jq function's recursion takes many frames. */
    private static final long STACK_BYTES = 4 << 20;

    /** Its queue is bounded by the evaluators, none of which has more than its share in it. */
    private static final ThreadPoolExecutor POOL =
            new ThreadPoolExecutor(THREADS, THREADS, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), work -> {
                Thread thread = new Thread(null, work, "expressions", STACK_BYTES);
                thread.setDaemon(true);
                return thread;
            });

    static {
        POOL.allowCoreThreadTimeOut(true);
    }

    private record Task(String party, Runnable work) {}

    private final Clock clock;
    /** By party, in the order of their turns. */
    private final Map<String, Queue<Task>> waiting = new LinkedHashMap<>();
    /** The party of each task that the pool has. */
    private final List<String> inPool = new ArrayList<>(SHARE_OF_ALL_PARTIES);

    private int waitingTasks;

    public Evaluator(Clock clock) {
        this.clock = clock;
    }

    /**
     * Answers on the caller's event loop. Fails with a {@link RejectedExecutionException}, without running the work, if
     * earlier work has kept it waiting too long.
     */
    public <T> Future<T> run(Supplier<T> work) {
        return run("", work);
    }

    /** The work of each party, such as a tenant, starts in order, and the parties take turns. */
    public <T> Future<T> run(String party, Supplier<T> work) {
        long giveUpAt = clock.monotonicMillis() + PATIENCE_MILLIS;
        CompletableFuture<T> result = new CompletableFuture<>();
        boolean accepted = offer(new Task(party, () -> {
            try {
                if (clock.monotonicMillis() > giveUpAt) {
                    throw new RejectedExecutionException();
                }
                result.complete(work.get());
            } catch (RuntimeException | Error failure) {
                result.completeExceptionally(failure);
            }
        }));
        if (!accepted) {
            result.completeExceptionally(new RejectedExecutionException());
        }
        return Future.fromCompletionStage(result, Vertx.currentContext());
    }

    private synchronized boolean offer(Task task) {
        if (hasRoomFor(task.party)) {
            POOL.execute(() -> takeTurn(task));
            inPool.add(task.party);
        } else if (waitingTasks < MAX_WAITING) {
            waiting.computeIfAbsent(task.party, first -> new ArrayDeque<>(1)).add(task);
            waitingTasks++;
        } else {
            return false;
        }
        return true;
    }

    private boolean hasRoomFor(String party) {
        return inPool.size() < SHARE_OF_ALL_PARTIES && Collections.frequency(inPool, party) < SHARE;
    }

    private void takeTurn(Task first) {
        for (Task task = first; task != null; task = after(task)) {
            task.work.run();
        }
    }

    /** The thread goes on with this evaluator's work only while no other waits for one. */
    private synchronized @Nullable Task after(Task done) {
        inPool.remove(done.party);
        for (String party : waiting.keySet()) {
            if (hasRoomFor(party)) {
                Task next = takeWaiting(party);
                if (POOL.getQueue().isEmpty()) {
                    inPool.add(party);
                    return next;
                }
                offer(next);
                break;
            }
        }
        return null;
    }

    private Task takeWaiting(String party) {
        Queue<Task> tasks = requireNonNull(waiting.remove(party));
        Task task = tasks.remove();
        if (!tasks.isEmpty()) {
            waiting.put(party, tasks);
        }
        waitingTasks--;
        return task;
    }
}
