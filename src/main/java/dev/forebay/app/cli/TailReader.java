package dev.forebay.app.cli;

import dev.forebay.queue.Queue;
import dev.forebay.redis.QueueTail;
import dev.forebay.redis.client.RedisLink;
import dev.forebay.redis.topology.PrimaryFinder;
import io.vertx.core.Future;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Reads a queue's tail on an event loop of its own, for a thread that may block while it prints. */
final class TailReader implements AutoCloseable {
    /** Nobody waits for these calls, and a page may be large. */
    private static final long TIMEOUT_MILLIS = 5000;

    private final CommandLoop loop = new CommandLoop();
    private final Queue queue;
    private final QueueTail tail;
    private final PrimaryFinder finder;

    /** It is dropped at any trouble, since the queue may then be on another server. */
    private @Nullable RedisLink link;

    TailReader(Queue queue, int latest) {
        this.queue = queue;
        this.tail = QueueTail.of(queue, latest);
        this.finder = new PrimaryFinder(loop.vertx(), queue.config().redis());
    }

    /** After a failure, the next call goes on from the same place. */
    QueueTail.Page next() throws ExecutionException, InterruptedException {
        return loop.run(() -> linked().compose(used -> tail.read(used, TIMEOUT_MILLIS))
                        .onFailure(failure -> unlink()))
                .toCompletionStage()
                .toCompletableFuture()
                .get();
    }

    @Override
    public void close() {
        loop.close();
    }

    private Future<RedisLink> linked() {
        if (link != null) {
            return Future.succeededFuture(link);
        }
        return finder.find(queue.redisKey(), TIMEOUT_MILLIS).map(primary -> {
            RedisLink opened = new RedisLink(loop.vertx(), primary);
            opened.onHangUp(this::unlink);
            link = opened;
            return opened;
        });
    }

    private void unlink() {
        if (link != null) {
            link.close();
            link = null;
        }
    }
}
