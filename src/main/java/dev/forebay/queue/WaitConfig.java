package dev.forebay.queue;

import dev.forebay.config.yaml.Setting;
import org.jspecify.annotations.Nullable;

/**
 * What must have a write before it counts as confirmed, beyond the primary's memory.
 *
 * @param aof whether the primary's append-only file must be synced
 */
public record WaitConfig(int replicas, boolean aof) {
    /** Null if there is nothing to wait for. */
    static @Nullable WaitConfig read(Setting at) {
        int replicas = (int) at.get("replicas").number(0, 0, 100);
        boolean aof = at.get("aof").flag(false);
        return replicas > 0 || aof ? new WaitConfig(replicas, aof) : null;
    }

    @Override
    public String toString() {
        String copies = replicas + (replicas == 1 ? " replica" : " replicas");
        return !aof ? copies : "the append-only file" + (replicas > 0 ? " and " + copies : "");
    }
}
