package dev.forebay.redis.topology;

import dev.forebay.metrics.Metrics;
import io.micrometer.core.instrument.Meter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The gauges of one Redis's primaries, which come and go with them. */
final class NodeGauges {
    private final Metrics metrics;
    private final String setting;
    private final Map<RedisNode, List<Meter>> shown = new HashMap<>();

    /** The setting's path tells apart two entries that lead to one server. */
    NodeGauges(Metrics metrics, String setting) {
        this.metrics = metrics;
        this.setting = setting;
    }

    synchronized void show(List<RedisNode> nodes) {
        // Removals come first, since a new node may have the labels of an old one.
        shown.entrySet().removeIf(entry -> {
            boolean gone = !nodes.contains(entry.getKey());
            if (gone) {
                entry.getValue().forEach(metrics::remove);
            }
            return gone;
        });
        nodes.forEach(node -> shown.computeIfAbsent(node, this::register));
    }

    private List<Meter> register(RedisNode node) {
        String[] tags = {"server", node.address(), "setting", setting};
        MemoryLevel memory = node.memory();
        return List.of(
                metrics.flag(
                        "forebay.redis.up",
                        "1 while the server answers and is a primary",
                        () -> node.fault() == null,
                        tags),
                metrics.flag(
                        "forebay.redis.unconfirmed",
                        "1 while a wait for replicas or the append-only file fails",
                        () -> !node.failedWaits().isEmpty(),
                        tags),
                metrics.gauge(
                        "forebay.redis.memory.used.bytes", "Memory that counts against the limit", memory::used, tags),
                metrics.gauge(
                        "forebay.redis.memory.limit.bytes", "The memory limit, or 0 if unknown", memory::limit, tags),
                metrics.flag(
                        "forebay.redis.memory.limit.known",
                        "0 if only an OOM error can start a spill",
                        () -> memory.limit() > 0,
                        tags),
                metrics.flag(
                        "forebay.redis.spilling", "1 while memory sends jobs to the outbox", memory::isSpilling, tags),
                metrics.flag(
                        "forebay.redis.evicting",
                        "1 if maxmemory-policy lets Redis delete jobs",
                        memory::isEvicting,
                        tags));
    }
}
