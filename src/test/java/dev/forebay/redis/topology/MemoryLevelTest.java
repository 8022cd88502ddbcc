package dev.forebay.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.config.Config;
import dev.forebay.config.Configs;
import dev.forebay.job.Reason;
import dev.forebay.queue.QueueConfig;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MemoryLevelTest {
    private static final Config CONFIG = Configs.of("""
            redis: { spillAbove: 80%, resumeBelow: 60%, maxMemory: 2000 }
            queues: { usual: {}, urgent: { outbox: never } }
            """);
    private static final QueueConfig USUAL = CONFIG.queues().find("usual").config();
    private static final QueueConfig REAL_TIME = CONFIG.queues().find("urgent").config();

    private final MemoryLevel memory = new MemoryLevel("redis:6379", CONFIG.redis());

    @Test
    void spillsFromTheUpperWatermarkUntilBelowTheLower() {
        assertThat(spillsAt(799)).isFalse();
        assertThat(spillsAt(800)).isTrue();
        assertThat(spillsAt(600)).isTrue();
        assertThat(spillsAt(599)).isFalse();
        assertThat(spillsAt(799)).isFalse();
    }

    @Test
    void refusedJobStartsASpillUnlessItWasJustVeryLarge() {
        memory.observe(599, 1000, true);
        assertThat(memory.isSpilling()).isFalse();

        memory.observe(600, 1000, true);
        assertThat(memory.isSpilling()).isTrue();
    }

    @Test
    void onlyARealTimeQueueUsesTheHeadroom() {
        memory.observe(949, 1000, false);
        assertThat(memory.obstacleFor(USUAL)).isEqualTo(Reason.REDIS_MEMORY_HIGH);
        assertThat(memory.obstacleFor(REAL_TIME)).isNull();
        assertThat(memory.ceilingFor(USUAL)).isEqualTo(80);
        assertThat(memory.ceilingFor(REAL_TIME)).isEqualTo(95);

        memory.observe(950, 1000, false);
        assertThat(memory.obstacleFor(REAL_TIME)).isEqualTo(Reason.REDIS_MEMORY_HIGH);
    }

    @Test
    void fullServerStopsEveryQueueWhateverItsMemorySeems() {
        memory.observe(1, 1000, false);

        memory.observeFull(true);
        assertThat(memory.obstacleFor(REAL_TIME)).isEqualTo(Reason.REDIS_OOM);
        assertThat(memory.hasHeadroom()).isFalse();

        memory.observeFull(false);
        assertThat(memory.obstacleFor(USUAL)).isNull();
    }

    @Test
    void configuredLimitAppliesOnlyWhereRedisReportsNone() {
        memory.observe(Map.of("used_memory", "900", "mem_not_counted_for_evict", "200", "maxmemory", "1000"));
        assertThat(memory.used()).isEqualTo(700);
        assertThat(memory.limit()).isEqualTo(1000);

        memory.observe(Map.of("used_memory", "1600", "maxmemory", "0"));
        assertThat(memory.limit()).isEqualTo(2000);
        assertThat(memory.isSpilling()).isTrue();
    }

    @Test
    void serverThatDeniesInfoHasNoKnownLimit() {
        memory.observe(Map.of());

        assertThat(memory.limit()).isZero();
        assertThat(memory.isSpilling() || memory.evictions().areAllowed()).isFalse();
    }

    @Test
    void evictionPolicyIsNoticed() {
        memory.observe(Map.of("maxmemory_policy", "allkeys-lru"));

        assertThat(memory.evictions().areAllowed()).isTrue();
    }

    private boolean spillsAt(long usedOfThousand) {
        memory.observe(usedOfThousand, 1000, false);
        return memory.isSpilling();
    }
}
