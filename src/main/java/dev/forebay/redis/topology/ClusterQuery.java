package dev.forebay.redis.topology;

import dev.forebay.config.store.Address;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.redis.client.CommandSender;
import dev.forebay.redis.client.Endpoint;
import dev.forebay.redis.client.RedisFault;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Response;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/** Asks a cluster's node for the slots. */
record ClusterQuery(RedisConfig config) implements Topology.Query {
    private static final int FIRST_NODE = 2;

    @Override
    public Endpoint endpointOf(Address contactPoint) {
        return Endpoint.ofData(config, contactPoint);
    }

    @Override
    public Future<Topology> ask(CommandSender connection, Address contactPoint) {
        return connection
                .send(Command.CLUSTER, "SLOTS")
                .compose(reply -> reply.size() == 0
                        ? new RedisFault("CLUSTERDOWN", "the node knows of no slots").asFailure()
                        : Future.succeededFuture(read(reply, contactPoint)));
    }

    @Override
    public long intervalMillis() {
        return 500;
    }

    private Topology read(Response reply, Address contactPoint) {
        Set<Topology.Range> ranges = new HashSet<>();
        Set<Address> members = new HashSet<>();
        for (Response range : reply) {
            Address primary = addressOf(range.get(FIRST_NODE), contactPoint);
            ranges.add(new Topology.Range(range.get(0).toInteger(), range.get(1).toInteger(), primary));
            for (int i = FIRST_NODE; i < range.size(); i++) {
                members.add(addressOf(range.get(i), contactPoint));
            }
        }
        return new Topology(ranges, members);
    }

    /** A node is its host, port and id, and from Redis 7 a map of its other names. */
    private Address addressOf(Response node, Address contactPoint) {
        String host = Objects.toString(node.get(0), "");
        // A certificate is for a name, rarely for an address.
        if (config.tls() != null && config.tls().serverName() == null && node.size() > 3) {
            Response names = node.get(3);
            for (int i = 0; i + 1 < names.size(); i += 2) {
                if (names.get(i).toString().equals("hostname")) {
                    host = names.get(i + 1).toString();
                }
            }
        }
        return new Address(
                host.isEmpty() ? contactPoint.host() : host, node.get(1).toInteger());
    }
}
