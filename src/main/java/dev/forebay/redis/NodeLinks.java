package dev.forebay.redis;

import dev.forebay.queue.WaitConfig;
import dev.forebay.redis.client.RedisLink;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One event loop's connections to one server. */
final class NodeLinks {
    private static final int MOST_APART = 16;

    private final Vertx vertx;
    private final RedisNode node;
    private final int recoveries;
    private final RedisLink shared;
    private final Map<Optional<WaitConfig>, List<RedisLink>> apart = new HashMap<>();

    NodeLinks(Vertx vertx, RedisNode node) {
        this.vertx = vertx;
        this.node = node;
        this.recoveries = node.recoveries();
        this.shared = new RedisLink(vertx, node.endpoint(), node::failed);
    }

    /** A connection from before an outage may lead nowhere, or to the server that the name has left. */
    boolean isOutdated() {
        return node.isRetired() || node.recoveries() != recoveries;
    }

    RedisLink shared() {
        return shared;
    }

    /**
     * For a call that blocks its connection, by its wait or its size: an idle one, or else one shared with its kind.
     */
    RedisLink apart(@Nullable WaitConfig wait) {
        List<RedisLink> links = apart.computeIfAbsent(Optional.ofNullable(wait), absent -> new ArrayList<>());
        if (links.size() < MOST_APART && links.stream().allMatch(link -> link.callsUnderWay() > 0)) {
            links.add(new RedisLink(vertx, node.endpoint(), fault -> {
                // A replica or the call's size may be to blame. Whether the server answers is for its probe to say.
                if (!fault.isOfTheTransfer()) {
                    node.failed(fault);
                }
            }));
        }
        return Collections.min(links, Comparator.comparingInt(RedisLink::callsUnderWay));
    }

    void close() {
        shared.close();
        apart.values().forEach(links -> links.forEach(RedisLink::close));
    }
}
