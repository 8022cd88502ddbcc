package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.job.Split;
import dev.forebay.queue.Queue;
import org.jspecify.annotations.Nullable;

/** A split as the API shows it. */
final class SplitJson {
    private SplitJson() {}

    /** The queue is null if this gateway does not know it. */
    static ObjectNode of(Split split, @Nullable Queue queue) {
        ObjectNode json = Json.object()
                .put("id", split.id())
                .put("queue", split.queue())
                .put("temporaryQueue", queue == null ? null : queue.redisName() + split.suffix())
                .put("prefix", queue == null ? null : queue.config().driver().prefix())
                .put("state", split.isOver() ? "returning" : split.isOpen() ? "open" : "ended")
                .put("leaseSeconds", split.ttlMillis() / 1000.0)
                .put(
                        "returnsInSeconds",
                        split.isOver() ? 0 : (split.ttlLeftMillis() + split.drainTimeoutMillis()) / 1000.0);
        return json.set("filter", Json.tree(split.filter()));
    }
}
