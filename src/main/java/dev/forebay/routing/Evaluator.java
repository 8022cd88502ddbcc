package dev.forebay.routing;

import dev.forebay.base.Deadline;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The threads of one source, topic or queue's splits, so that its slow expressions hold up nothing else. */
public final class Evaluator {
    private static final int THREADS = 2;
    private static final int MAX_WAITING = 10_000;
    private static final long PATIENCE_MILLIS = 750;
    /** Each level of a jq function's recursion takes many frames. */
    private static final long STACK_BYTES = 4 << 20;

    private final ThreadPoolExecutor threads;

    public Evaluator(String name) {
        threads = new ThreadPoolExecutor(
                THREADS, THREADS, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(MAX_WAITING), work -> {
                    Thread thread = new Thread(null, work, "expressions-" + name, STACK_BYTES);
                    thread.setDaemon(true);
                    return thread;
                });
        // An evaluator that a reload has replaced then needs no closing.
        threads.allowCoreThreadTimeOut(true);
    }

    /**
     * Answers on the caller's event loop. Fails with a {@link RejectedExecutionException}, without running the work, if
     * earlier work has kept it waiting too long.
     */
    public <T> Future<T> run(Supplier<T> work) {
        long giveUpAt = Deadline.now() + PATIENCE_MILLIS;
        CompletableFuture<T> result = new CompletableFuture<>();
        try {
            threads.execute(() -> {
                try {
                    if (Deadline.now() > giveUpAt) {
                        throw new RejectedExecutionException();
                    }
                    result.complete(work.get());
                } catch (RuntimeException | VirtualMachineError failure) {
                    result.completeExceptionally(failure);
                }
            });
        } catch (RejectedExecutionException full) {
            result.completeExceptionally(full);
        }
        return Future.fromCompletionStage(result, Vertx.currentContext());
    }
}
