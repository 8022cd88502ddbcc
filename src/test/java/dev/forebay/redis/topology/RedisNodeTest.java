package dev.forebay.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.config.Configs;
import dev.forebay.fixture.LogCapture;
import dev.forebay.redis.client.RedisFault;
import org.junit.jupiter.api.Test;

class RedisNodeTest {
    @Test
    void anOutageThatBeginsWithATimeoutHasItsCauseLoggedOnce() {
        RedisNode node = TestNodes.available(Configs.of("queues: { q: {} }").redis());
        try (LogCapture log = new LogCapture()) {
            for (int round = 0; round < 3; round++) {
                node.failed(new RedisFault(RedisFault.LATE, "no connection in time"));
                node.failed(new RedisFault("CONNECTION", "the certificate is for another host"));
            }

            assertThat(log.text()).containsOnlyOnce("no connection in time").containsOnlyOnce("another host");
        }
    }
}
