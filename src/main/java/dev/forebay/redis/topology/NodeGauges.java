package dev.forebay.redis.topology;

import dev.forebay.config.store.RedisConfig;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.Queues;
import io.micrometer.core.instrument.Meter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The gauges of the primaries, which come and go with them. */
final class NodeGauges {
    /** The setting's path tells apart two entries that lead to one server. */
    private record Series(RedisNode node, String setting) {}

    private final Metrics metrics;
    private final RedisConfig common;
    private final Map<Series, List<Meter>> shown = new HashMap<>();

    NodeGauges(Metrics metrics, RedisConfig common) {
        this.metrics = metrics;
        this.common = common;
    }

    synchronized void show(Queues queues, RedisNodes nodes) {
        Map<Primaries, String> settings = new HashMap<>();
        for (QueueConfig queue : queues.entries()) {
            String setting = queue.redis().equals(common) ? "redis" : "queues." + queue.label() + ".redis";
            settings.putIfAbsent(nodes.primariesOf(queue), setting);
        }
        Set<Series> wanted = new HashSet<>();
        settings.forEach((redis, setting) -> redis.all().forEach(node -> wanted.add(new Series(node, setting))));
        metrics.showOnly(wanted, shown, series -> register(series.node(), series.setting()));
    }

    private List<Meter> register(RedisNode node, String setting) {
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
                        memory.evictions()::areAllowed,
                        tags));
    }
}
