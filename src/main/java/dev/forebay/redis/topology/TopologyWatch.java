package dev.forebay.redis.topology;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Periodic;
import dev.forebay.config.store.Address;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.RedisLink;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps asking where the primaries are. It stays with one contact point for as long as its answers work. */
final class TopologyWatch {
    private static final Logger LOG = LoggerFactory.getLogger(TopologyWatch.class);

    private final Vertx vertx;
    private final Primaries primaries;
    private final Topology.Query query;
    private final Map<Address, RedisLink> links = new HashMap<>();

    /** The first is asked next. */
    private final Deque<Address> contactPoints;

    private final Context context;
    private final Periodic loop;
    /** Null until the first answer or failure. */
    private @Nullable Future<Void> adoption;

    private boolean provedWrong;
    private boolean stopped;
    private boolean failing;

    TopologyWatch(Vertx vertx, Primaries primaries, Topology.Query query) {
        this.vertx = vertx;
        this.primaries = primaries;
        this.query = query;
        this.contactPoints = new ArrayDeque<>(primaries.config().seeds());
        this.context = vertx.getOrCreateContext();
        this.loop = new Periodic(vertx, query::intervalMillis, this::look);
    }

    /** Completes once the primaries have been probed or nobody has answered. */
    Future<Void> start() {
        return loop.run().compose(asked -> requireNonNull(adoption));
    }

    /** The last answer has proved wrong, so another server is asked now, unless a question is under way. Safe on any thread. */
    void hurry() {
        context.runOnContext(now -> {
            provedWrong = true;
            loop.hurry(0);
        });
    }

    void stop() {
        stopped = true;
        loop.stop();
        links.values().forEach(RedisLink::close);
    }

    private Future<?> look() {
        long timeout = primaries.config().timeout().toMillis();
        if (adoption == null) {
            timeout = Math.max(RedisLink.FIRST_TIMEOUT_MILLIS, timeout);
        } else if (provedWrong || primaries.all().stream().anyMatch(node -> node.fault() != null)) {
            // A server that is cut off from the others goes on naming a dead primary.
            turnToNext();
        }
        return askInTurn(contactPoints.size(), timeout).andThen(answer -> {
            provedWrong = false;
            adoption = stopped
                    ? Future.succeededFuture()
                    : answer.succeeded() ? adopt(answer.result()) : giveUp(RedisFault.of(answer.cause()));
        });
    }

    private Future<Topology> askInTurn(int tries, long timeout) {
        Address contactPoint = contactPoints.element();
        return links.computeIfAbsent(contactPoint, absent -> new RedisLink(vertx, query.endpointOf(contactPoint)))
                .call(timeout, connection -> query.ask(connection, contactPoint))
                .recover(failure -> {
                    turnToNext();
                    return tries > 1 && !stopped ? askInTurn(tries - 1, timeout) : Future.failedFuture(failure);
                });
    }

    /** Passes over the servers that are known to be down, unless all are. */
    private void turnToNext() {
        for (int passed = 0; passed <= contactPoints.size(); passed++) {
            contactPoints.add(contactPoints.remove());
            if (!primaries.isDown(contactPoints.element())) {
                return;
            }
        }
    }

    private Future<Void> adopt(Topology topology) {
        if (failing) {
            LOG.info("The primaries of {} can be looked up again", primaries);
        }
        failing = false;
        Set<Address> current = new LinkedHashSet<>(primaries.config().seeds());
        current.addAll(topology.contactPoints());
        contactPoints.retainAll(current);
        current.stream().filter(member -> !contactPoints.contains(member)).forEach(contactPoints::add);
        links.entrySet().removeIf(link -> {
            boolean gone = !current.contains(link.getKey());
            if (gone) {
                link.getValue().close();
            }
            return gone;
        });
        return primaries.adopt(vertx, topology);
    }

    /** The primaries that are known stay in use. */
    private Future<Void> giveUp(RedisFault fault) {
        if (!failing) {
            LOG.warn("The primaries of {} cannot be looked up: {}", primaries, fault.detail());
        }
        failing = true;
        primaries.lookupFailed(fault);
        return Future.succeededFuture();
    }
}
