package dev.forebay.redis.topology;

import dev.forebay.config.store.Address;
import dev.forebay.config.store.RedisConfig;
import java.util.HashMap;
import java.util.Map;

/** The memory of one Redis's primaries, each kept for as long as intake or the drain uses it. Safe on any thread. */
final class MemoryLevels {
    private record Held(MemoryLevel level, int holders) {}

    private final RedisConfig config;
    private final Map<Address, Held> byAddress = new HashMap<>();

    MemoryLevels(RedisConfig config) {
        this.config = config;
    }

    synchronized MemoryLevel hold(Address address) {
        Held held = byAddress.getOrDefault(address, new Held(new MemoryLevel(address.toString(), config), 0));
        byAddress.put(address, new Held(held.level(), held.holders() + 1));
        return held.level();
    }

    synchronized void release(Address address) {
        byAddress.computeIfPresent(
                address, (same, held) -> held.holders() == 1 ? null : new Held(held.level(), held.holders() - 1));
    }
}
