package dev.forebay.worker;

import dev.forebay.queue.Queue;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.RedisLink;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.redis.topology.RedisNodes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the events of the queues on which one event loop's callers wait. Each queue has a connection that blocks. */
public final class EventFeeds {
    /** The longest that a waiter goes without a look of its own, since not every change has an event. */
    public static final long LOOK_AGAIN_MILLIS = 5000;

    /** The longest that a caller who has gone keeps its place. */
    static final long GONE_CHECK_MILLIS = 250;

    public static final String ANY_JOB = "";

    private static final long BLOCK_MILLIS = 5000;
    private static final long RETRY_MILLIS = 250;
    private static final long LINGER_MILLIS = 30_000;

    /** Among more feeds than this, one that nobody listens to gives up its connection at once. */
    private static final int MOST_LINGERING = 16;

    private static final int PAGE = 200;

    public interface Listener {
        void hear(JobEvent event);

        /** Says that events from before this moment will not be told. */
        void mayHaveMissed();

        /** A feed is read only while it has a listener of which this is true. */
        boolean isWaiting();
    }

    private final Vertx vertx;
    private final RedisNodes nodes;
    private final Map<Queue, Feed> feeds = new HashMap<>();

    public EventFeeds(Vertx vertx, RedisNodes nodes) {
        this.vertx = vertx;
        this.nodes = nodes;
    }

    /** Costs no call until {@link Feed#start}. */
    public Feed listen(Queue queue, String jobId, Listener listener) {
        Feed feed = feeds.computeIfAbsent(queue, Feed::new);
        feed.listeners.computeIfAbsent(jobId, absent -> new LinkedHashSet<>()).add(listener);
        return feed;
    }

    public final class Feed {
        private final Queue queue;
        private final String key;
        private final long lingering;
        private final Map<String, Set<Listener>> listeners = new HashMap<>();
        private @Nullable RedisNode node;
        private @Nullable RedisLink link;
        private @Nullable String cursor;
        private boolean isReading;

        private Feed(Queue queue) {
            this.queue = queue;
            this.key = queue.redisKey() + ":events";
            this.lingering = vertx.setPeriodic(LINGER_MILLIS, timer -> {
                if (listeners.isEmpty() && !isReading) {
                    close();
                }
            });
        }

        /** Gives whether every event from now on is told. If not, {@link Listener#mayHaveMissed} says when that is so. */
        public boolean start() {
            if (!isReading) {
                isReading = true;
                read();
            }
            return cursor != null;
        }

        public void remove(String jobId, Listener listener) {
            listeners.computeIfPresent(
                    jobId, (same, ofJob) -> ofJob.remove(listener) && ofJob.isEmpty() ? null : ofJob);
            if (listeners.isEmpty() && feeds.size() > MOST_LINGERING) {
                close();
            }
        }

        private void close() {
            vertx.cancelTimer(lingering);
            feeds.remove(queue);
            disconnect();
        }

        private void read() {
            if (listeners.values().stream().flatMap(Set::stream).noneMatch(Listener::isWaiting)) {
                isReading = false;
                cursor = null;
                return;
            }
            RedisNode current = nodes.of(queue);
            RedisFault fault = current.fault();
            Future<?> step = fault != null ? fault.asFailure() : readFrom(current);
            step.onComplete(done -> read(), failure -> {
                disconnect();
                vertx.setTimer(RETRY_MILLIS, timer -> read());
            });
        }

        private Future<?> readFrom(RedisNode current) {
            if (link == null || !current.equals(node)) {
                disconnect();
                node = current;
                link = new RedisLink(vertx, current.endpoint());
            }
            long timeout = current.timeoutMillis() + RedisLink.FIRST_TIMEOUT_MILLIS;
            if (cursor == null) {
                Request latest = Request.cmd(Command.XREVRANGE, key, "+", "-", "COUNT", 1);
                return link.call(timeout, connection -> connection.send(latest)).onSuccess(found -> {
                    cursor = found.size() == 0
                            ? "0-0"
                            : JobEvent.of(found.get(0)).id();
                    listeners.values().stream().flatMap(Set::stream).toList().forEach(Listener::mayHaveMissed);
                });
            }
            Request later = Request.cmd(Command.XREAD, "COUNT", PAGE, "BLOCK", BLOCK_MILLIS, "STREAMS", key, cursor);
            return link.call(BLOCK_MILLIS + timeout, connection -> connection.send(later))
                    .onSuccess(found -> {
                        if (found != null) {
                            found.get(0).get(1).forEach(entry -> tell(JobEvent.of(entry)));
                        }
                    });
        }

        private void tell(JobEvent event) {
            cursor = event.id();
            String jobId = event.jobId();
            for (String subject : jobId.isEmpty() ? List.of(ANY_JOB) : List.of(ANY_JOB, jobId)) {
                List.copyOf(listeners.getOrDefault(subject, Set.of())).forEach(listener -> listener.hear(event));
            }
        }

        private void disconnect() {
            if (link != null) {
                link.close();
            }
            link = null;
            cursor = null;
        }
    }
}
