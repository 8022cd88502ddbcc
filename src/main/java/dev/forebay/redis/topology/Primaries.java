package dev.forebay.redis.topology;

import dev.forebay.config.store.Address;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.config.store.SentinelConfig;
import dev.forebay.redis.client.RedisFault;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One configured Redis as intake, or the drain, sees it. Any thread reads it; the loop that watches it changes it. */
final class Primaries {
    private static final Logger LOG = LoggerFactory.getLogger(Primaries.class);
    private static final RedisFault NO_PRIMARY = new RedisFault("NOPRIMARY", "no primary is known");

    private final String role;
    private final RedisConfig config;
    private final MemoryLevels memory;
    private final Runnable onChange;

    /** Stands in for the primary of a slot that has none. */
    private final RedisNode nowhere;

    private Set<Topology.Range> ranges = Set.of();
    private volatile Map<Address, RedisNode> byAddress = Map.of();
    private volatile List<RedisNode> bySlot;
    private volatile @Nullable TopologyWatch topologyWatch;
    private @Nullable Future<Void> firstProbes;

    Primaries(String role, RedisConfig config, MemoryLevels memory, Runnable onChange) {
        this.role = role;
        this.config = config;
        this.memory = memory;
        this.onChange = onChange;
        Address seed = config.seeds().get(0);
        this.nowhere = new RedisNode(role, config, seed, new MemoryLevel(seed.toString(), config));
        this.bySlot = Collections.nCopies(Slots.COUNT, nowhere);
        nowhere.retire(NO_PRIMARY);
    }

    RedisConfig config() {
        return config;
    }

    /** Starts watching on the calling event loop, unless it has, and completes once every primary's state is known. */
    Future<Void> watch(Vertx vertx) {
        if (firstProbes != null) {
            return firstProbes;
        }
        if (config.mode() == RedisConfig.Mode.STANDALONE) {
            firstProbes = adopt(vertx, Topology.ofOne(config.seeds().get(0)));
        } else {
            SentinelConfig sentinel = config.sentinel();
            TopologyWatch watch = new TopologyWatch(
                    vertx, this, sentinel == null ? new ClusterQuery(config) : new SentinelQuery(config, sentinel));
            topologyWatch = watch;
            firstProbes = watch.start();
        }
        return firstProbes;
    }

    /** For the loop that watches. The probes and connections of a retired node end by themselves. */
    void stop() {
        if (topologyWatch != null) {
            topologyWatch.stop();
        }
        byAddress.forEach(this::retire);
    }

    RedisNode serverOf(String key) {
        return bySlot.get(isCluster() ? Slots.of(key) : 0);
    }

    List<RedisNode> all() {
        List<RedisNode> known = List.copyOf(byAddress.values());
        return known.isEmpty() ? List.of(nowhere) : known;
    }

    boolean isDown(Address address) {
        RedisNode node = byAddress.get(address);
        return node != null && node.fault() != null;
    }

    void lookAgain() {
        if (topologyWatch != null) {
            topologyWatch.hurry();
        }
    }

    void lookupFailed(RedisFault fault) {
        nowhere.retire(new RedisFault(NO_PRIMARY.code(), NO_PRIMARY.detail() + ": " + fault.detail()));
    }

    /** Completes once the primaries that are new have been probed. */
    Future<Void> adopt(Vertx vertx, Topology topology) {
        if (topology.ranges().equals(ranges)) {
            return Future.succeededFuture();
        }
        Map<Address, RedisNode> before = byAddress;
        Map<Address, RedisNode> after = new TreeMap<>(Comparator.comparing(Address::toString));
        for (Address address : topology.primaries()) {
            RedisNode known = before.get(address);
            after.put(
                    address,
                    known != null ? known : new RedisNode(role, config, address, memory.acquire(config, address)));
        }
        ranges = topology.ranges();
        bySlot = assignSlots(after);
        byAddress = after;
        before.forEach((address, node) -> {
            if (!after.containsKey(address)) {
                retire(address, node);
            }
        });
        if (config.mode() != RedisConfig.Mode.STANDALONE && !after.keySet().equals(before.keySet())) {
            LOG.info("The primaries of {} are {}", this, after.keySet());
        }
        onChange.run();
        return Future.all(after.values().stream()
                        .filter(node -> !before.containsValue(node))
                        .map(node -> new RedisProbe(vertx, node).start())
                        .toList())
                .mapEmpty();
    }

    @Override
    public String toString() {
        return "Redis " + config.seeds().get(0) + " for " + role;
    }

    private void retire(Address address, RedisNode node) {
        node.retire(NO_PRIMARY);
        memory.release(config, address);
    }

    private List<RedisNode> assignSlots(Map<Address, RedisNode> nodes) {
        RedisNode[] owners = new RedisNode[Slots.COUNT];
        Arrays.fill(owners, nowhere);
        ranges.forEach(range -> Arrays.fill(owners, range.first(), range.last() + 1, nodes.get(range.primary())));
        if (isCluster()) {
            nodes.values().forEach(node -> node.serves(slot -> owners[slot].equals(node)));
        }
        return Arrays.asList(owners);
    }

    private boolean isCluster() {
        return config.mode() == RedisConfig.Mode.CLUSTER;
    }
}
