package dev.forebay.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.config.Configs;
import dev.forebay.fixture.CannedRedis;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.Script;
import org.junit.jupiter.api.Test;

class QueueKeysTest {
    @Test
    void scriptDeclaresEveryKeyOfItsQueueThoughItReadsOne() {
        CannedRedis redis = new CannedRedis(0);

        QueueKeys.withQueue(Script.of("bullmq/counts").with("split", ""), queue("{}"))
                .run(redis.connection());

        assertThat(redis.commands.get(0).get(2)).as("the number of keys").isEqualTo("7");
        assertThat(redis.commands.get(0).subList(3, 10))
                .containsExactlyInAnyOrder(
                        "bull:jobs:",
                        "forebay:bull:jobs:receipts",
                        "forebay:bull:jobs:replay",
                        "forebay:bull:jobs:marks",
                        "forebay:bull:jobs:earlier-marks",
                        "forebay:bull:jobs:holds",
                        "forebay:bull:jobs:absent");
    }

    @Test
    void queueWithAnotherNameInRedisKeepsItsOwnRecords() {
        assertThat(QueueKeys.replayKey(queue("{ name: shared }"))).isEqualTo("forebay:bull:shared:replay:jobs");
        assertThat(QueueKeys.replayKey(queue("{ name: jobs }"))).isEqualTo("forebay:bull:jobs:replay");
    }

    private static Queue queue(String entry) {
        return Configs.of("queues: { jobs: " + entry + " }").queues().find("jobs");
    }
}
