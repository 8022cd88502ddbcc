package dev.forebay.redis;

import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.Queues;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks through a server's keys for the queues that only a pattern names. */
public enum QueueSearch {
    WITH_IDEMPOTENCY_RECORDS("MATCH", QueueKeys.ANY_WINDOWS) {
        @Override
        public boolean covers(QueueConfig entry) {
            return entry.isPattern();
        }

        @Override
        @Nullable
        Queue ownerOf(String key, Queues queues) {
            return QueueKeys.ownerOfWindows(key, queues);
        }
    },
    STREAMS("TYPE", "stream") {
        @Override
        public boolean covers(QueueConfig entry) {
            return entry.isPattern() && entry.type().has(Feature.CONSUMER_GROUPS);
        }

        @Override
        @Nullable
        Queue ownerOf(String key, Queues queues) {
            Queue queue = queues.find(key);
            return queue != null && covers(queue.config()) ? queue : null;
        }
    };

    public static final String FIRST_PAGE = "0";

    /** {@code next} is the cursor of the next page, or {@link #FIRST_PAGE} after the last. */
    public record Page(List<Queue> queues, String next) {}

    private final String option;
    private final String value;

    /** Takes the option of SCAN that narrows the search. */
    QueueSearch(String option, String value) {
        this.option = option;
        this.value = value;
    }

    /** Whether the entry can have such queues. */
    public abstract boolean covers(QueueConfig entry);

    abstract @Nullable Queue ownerOf(String key, Queues queues);

    /** Looks at about a thousand keys. {@code any} is a queue of that Redis. */
    public Future<Page> page(RedisLinks links, Queue any, RedisNode node, String cursor, Queues queues) {
        Request scan = Request.cmd(Command.SCAN, cursor, option, value, "COUNT", 1000);
        return links.call(any, node, node.timeoutMillis(), false, connection -> connection.send(scan))
                .map(reply -> new Page(
                        reply.get(1).stream()
                                .flatMap(key -> Stream.ofNullable(ownerOf(key.toString(), queues)))
                                .toList(),
                        reply.get(0).toString()));
    }
}
