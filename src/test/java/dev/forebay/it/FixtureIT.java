package dev.forebay.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.Store;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The faults that the other tests rely on are real. */
class FixtureIT extends IntegrationTest {
    @Test
    @DefaultTimeouts
    void storesSyncAndKeepTheirDataThroughCrash() {
        redis.call("SET", "kept", 1);
        postgres.execute("CREATE TABLE kept AS SELECT 1 AS n");

        for (Store store : List.of(redis, postgres)) {
            store.freeze();
            store.kill();
            store.start();
        }

        assertThat(redis.number("GET", "kept")).isEqualTo(1);
        assertThat(postgres.number("SELECT n FROM kept")).isEqualTo(1);
        assertThat(postgres.texts("SHOW fsync")).containsExactly("on");
    }

    @Test
    void filledRedisRefusesWritesUntilTheBallastGoes() {
        RedisStore.Ballast ballast = redis.fillTo(110);
        assertThatThrownBy(() -> redis.call("SET", "key", 1)).hasMessageContaining("OOM");

        ballast.remove();

        assertThat(redis.call("SET", "key", 1)).hasToString("OK");
    }

    @ParameterizedTest
    @CsvSource({"V5, bullmq:5.", "V6, bullmq:6."})
    void eachBullMqIsTheVersionItClaims(BullMq.Version version, String signature) {
        BullMq bullMq = stack.bullMq(version, "jobs").work();

        String id = bullMq.queue("add", "work", Map.of()).path("id").asText();

        assertThat(bullMq.finishedIds()).containsExactly(id);
        assertThat(redis.call("HGET", "bull:jobs:meta", "version").toString()).startsWith(signature);
    }
}
