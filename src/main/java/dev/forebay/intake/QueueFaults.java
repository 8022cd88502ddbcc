package dev.forebay.intake;

import dev.forebay.queue.Queue;
import dev.forebay.redis.client.RedisFault;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs a fault of one queue when it starts, and not again while it lasts. Safe on any thread. */
final class QueueFaults {
    private static final Logger LOG = LoggerFactory.getLogger(QueueFaults.class);

    private final Map<String, String> codeByLabel = new ConcurrentHashMap<>();

    void observe(Queue queue, @Nullable RedisFault fault) {
        String label = queue.config().label();
        if (fault == null) {
            codeByLabel.remove(label);
        } else if (fault.isOfTheQueue() && !fault.code().equals(codeByLabel.put(label, fault.code()))) {
            LOG.warn("Redis refuses jobs for the queue {}: {}", queue.name(), fault.detail());
        }
    }
}
