package dev.forebay.redis.topology;

import dev.forebay.config.store.Address;
import dev.forebay.config.store.RedisConfig;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The memory of the primaries, each kept for as long as intake or the drain uses it. Safe on any thread. */
final class MemoryLevels {
    private record Server(RedisConfig config, Address address) {}

    private record InUse(MemoryLevel level, int users) {}

    private final Map<Server, InUse> byServer = new ConcurrentHashMap<>();

    MemoryLevel acquire(RedisConfig config, Address address) {
        return byServer.merge(
                        new Server(config, address),
                        new InUse(new MemoryLevel(address.toString(), config), 1),
                        (known, added) -> new InUse(known.level(), known.users() + 1))
                .level();
    }

    void release(RedisConfig config, Address address) {
        byServer.computeIfPresent(
                new Server(config, address),
                (same, used) -> used.users() == 1 ? null : new InUse(used.level(), used.users() - 1));
    }
}
