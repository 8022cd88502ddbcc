package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Json;
import dev.forebay.queue.QueueConfig;
import dev.forebay.redis.redisq.RedisqDriver;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisqConfigTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            outbox: fallback                        | 5000  | 10000  | ''
            outbox: never                           | 5000  | 10000  | ''
            streamMaxLen: 100000                    | 50000 | 100000 | ''
            maxWaiting: 8000                        | 8000  | 10000  | ''
            maxWaiting: 9000                        | 9000  | 10000  | streamMaxLen
            maxWaiting: 40000                       | 40000 | 80000  | streamMaxLen
            maxWaiting: 40000, streamMaxLen: 100000 | 40000 | 100000 | ''
            layout: priority                        | 5000  | 10000  | unverified
            """)
    void limitsFollowTheWorkersTrimming(String settings, int window, int capacity, String warning) {
        Config config = Configs.of("queues: { q: { type: redisq, " + settings + " } }");
        QueueConfig queue = config.queues().entries().get(0);

        assertThat(queue.driver().waitingLimit()).isEqualTo(window);
        assertThat(Json.tree(((RedisqDriver) queue.driver()).policy())
                        .get("capacity")
                        .intValue())
                .isEqualTo(capacity);
        assertThat(ConfigWarnings.of(config))
                .hasSize(warning.isEmpty() ? 0 : 1)
                .allMatch(text -> text.startsWith("queues.q") && text.contains(warning));
    }
}
