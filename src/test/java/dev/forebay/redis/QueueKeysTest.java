package dev.forebay.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.config.Configs;
import dev.forebay.fixture.CannedRedis;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import dev.forebay.redis.client.Script;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueueKeysTest {
    @Test
    void scriptDeclaresEveryKeyOfItsQueueThoughItReadsOne() {
        CannedRedis redis = new CannedRedis(0);

        QueueKeys.withQueue(Script.of("bullmq/counts").with("inbox", ""), queue("{}"))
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

    @Test
    void keyOfWindowsLeadsToItsQueue() {
        Queues queues = Configs.of("queues: { 'a*': { prefix: 'x:y' }, 'b*': { type: pubsub }, c: { name: shared } }")
                .queues();

        for (String name : List.of("a1", "b1", "c")) {
            Queue queue = queues.find(name);
            assertThat(QueueKeys.ownerOfWindows(QueueKeys.windowsKey(queue), queues))
                    .isEqualTo(queue);
            assertThat(QueueKeys.ownerOfWindows(QueueKeys.packedWindowsKey(queue), queues))
                    .isEqualTo(queue);
        }
        assertThat(QueueKeys.ownerOfWindows("forebay:another:a1:marks", queues)).isNull();
    }

    private static Queue queue(String entry) {
        return Configs.of("queues: { jobs: " + entry + " }").queues().find("jobs");
    }
}
