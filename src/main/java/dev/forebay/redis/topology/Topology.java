package dev.forebay.redis.topology;

import dev.forebay.config.store.Address;
import dev.forebay.redis.client.CommandSender;
import dev.forebay.redis.client.Endpoint;
import io.vertx.core.Future;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which primary has which slots. Outside a cluster, one has them all.
 *
 * @param contactPoints further servers that can be asked for the topology
 */
record Topology(Set<Range> ranges, Set<Address> contactPoints) {
    /** Both ends belong to it. */
    record Range(int first, int last, Address primary) {}

    /** One way of asking for the topology. */
    interface Query {
        Endpoint endpointOf(Address contactPoint);

        Future<Topology> ask(CommandSender connection, Address contactPoint);

        long intervalMillis();
    }

    static Topology ofOne(Address primary) {
        return new Topology(Set.of(new Range(0, Slots.COUNT - 1, primary)), Set.of());
    }

    Set<Address> primaries() {
        return ranges.stream().map(Range::primary).collect(Collectors.toSet());
    }
}
