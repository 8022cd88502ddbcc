package dev.forebay.redis.topology;

import static java.util.Objects.requireNonNull;

import dev.forebay.config.store.RedisConfig;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.Queues;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** What a gateway's intake and drain share about Redis. Neither waits on the other through it. */
public final class RedisServers {
    /** Entries with equal settings are one Redis, which goes by the first of them. */
    private record Shared(String setting, MemoryLevels memory) {}

    private final List<QueueConfig> queues;
    private final Metrics metrics;
    private final Supplier<String> outboxId;
    private final Map<RedisConfig, Shared> inUse = new LinkedHashMap<>();
    private final Set<Queue> mayHoldReceipts = ConcurrentHashMap.newKeySet();

    private final Set<Queue> streamsInUse = ConcurrentHashMap.newKeySet();

    public RedisServers(RedisConfig shared, Queues configured, Metrics metrics, Supplier<String> outboxId) {
        this.outboxId = outboxId;
        this.queues = configured.entries();
        this.metrics = metrics;
        for (QueueConfig queue : queues) {
            String setting = queue.redis().equals(shared) ? "redis" : "queues." + queue.label() + ".redis";
            inUse.computeIfAbsent(queue.redis(), redis -> new Shared(setting, new MemoryLevels(redis)));
        }
    }

    public RedisNodes forIntake() {
        return view("intake", shared -> new NodeGauges(metrics, shared.setting())::show);
    }

    public RedisNodes forDrain() {
        return view("the drain", shared -> nodes -> {});
    }

    private RedisNodes view(String role, Function<Shared, Consumer<List<RedisNode>>> onChange) {
        Map<RedisConfig, Primaries> byConfig = new HashMap<>();
        inUse.forEach((redis, shared) ->
                byConfig.put(redis, new Primaries(role, redis, shared.memory(), onChange.apply(shared))));
        Map<String, Primaries> byLabel = new LinkedHashMap<>();
        queues.forEach(queue -> byLabel.put(queue.label(), requireNonNull(byConfig.get(queue.redis()))));
        return new RedisNodes(byLabel, mayHoldReceipts, streamsInUse, outboxId);
    }
}
