package dev.forebay.redis.topology;

import dev.forebay.config.store.Address;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.RedisLink;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps asking where the primaries are. It stays with one informant for as long as its answers work. */
final class TopologyWatch {
    private static final Logger LOG = LoggerFactory.getLogger(TopologyWatch.class);

    private final Vertx vertx;
    private final Primaries primaries;
    private final Topology.Query query;
    private final Map<Address, RedisLink> links = new HashMap<>();

    /** The first is asked next. */
    private final Deque<Address> informants;

    private long timer = -1;
    private boolean failing;

    TopologyWatch(Vertx vertx, Primaries primaries, Topology.Query query) {
        this.vertx = vertx;
        this.primaries = primaries;
        this.query = query;
        this.informants = new ArrayDeque<>(primaries.config().seeds());
    }

    /** Completes once the primaries have been probed or nobody has answered, and goes on as long as the verticle. */
    Future<Void> start() {
        return look(Math.max(RedisLink.FIRST_TIMEOUT_MILLIS, timeout()));
    }

    /** The last answer has proved wrong, so another informant is asked now, unless a question is under way. */
    void hurry() {
        if (vertx.cancelTimer(timer)) {
            turnToNext();
            look(timeout());
        }
    }

    private Future<Void> look(long timeout) {
        return askInTurn(informants.size(), timeout).transform(answer -> {
            timer = vertx.setTimer(query.intervalMillis(), id -> lookAgain());
            return answer.succeeded() ? adopt(answer.result()) : giveUp(RedisFault.of(answer.cause()));
        });
    }

    private void lookAgain() {
        // An informant that is cut off from the others goes on naming a dead primary.
        if (primaries.all().stream().anyMatch(node -> node.fault() != null)) {
            turnToNext();
        }
        look(timeout());
    }

    private Future<Topology> askInTurn(int tries, long timeout) {
        Address informant = informants.element();
        return links.computeIfAbsent(informant, absent -> new RedisLink(vertx, query.endpointOf(informant)))
                .call(timeout, connection -> query.ask(connection, informant))
                .recover(failure -> {
                    turnToNext();
                    return tries > 1 ? askInTurn(tries - 1, timeout) : Future.failedFuture(failure);
                });
    }

    /** Passes over the servers that are known to be down, unless all are. */
    private void turnToNext() {
        for (int passed = 0; passed <= informants.size(); passed++) {
            informants.add(informants.remove());
            if (!primaries.isDown(informants.element())) {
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
        current.addAll(topology.informants());
        informants.retainAll(current);
        current.stream().filter(member -> !informants.contains(member)).forEach(informants::add);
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

    private long timeout() {
        return primaries.config().timeout().toMillis();
    }
}
