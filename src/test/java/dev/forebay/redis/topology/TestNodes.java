package dev.forebay.redis.topology;

import dev.forebay.base.Deadline;
import dev.forebay.config.store.RedisConfig;

/** Makes nodes that stand for no server. */
public final class TestNodes {
    private TestNodes() {}

    /** Gives a node that has answered its probe, with a clock that agrees and no memory limit. */
    public static RedisNode available(RedisConfig config) {
        RedisNode node = new RedisNode("a test", config, config.seeds().get(0), new MemoryLevel("a test", config));
        recover(node);
        return node;
    }

    public static void recover(RedisNode node) {
        while (node.fault() != null) {
            node.answered(Deadline.now(), System.currentTimeMillis());
        }
    }
}
