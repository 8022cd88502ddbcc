package dev.forebay.config.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.config.Config;
import dev.forebay.config.Configs;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreUrlTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            redis://cache                    | ''  | ''      | cache:6379   | 0
            valkey://my_cache:7000/3         | ''  | ''      | my_cache:7000 | 3
            redis://[::1]:7000?db=2          | ''  | ''      | [::1]:7000   | 2
            redis://:secret@cache            | ''  | secret  | cache:6379   | 0
            redis://app:a+b%2F%40@cache      | app | a+b/@   | cache:6379   | 0
            redis://app:p@s/s?w#50%@cache/1  | app | p@s/s?w#50% | cache:6379 | 1
            """)
    void readsEachPart(String text, String user, String password, String address, int database) {
        RedisConfig redis = Configs.of("queues: { q: {} }\nredis: { url: \"" + text + "\" }")
                .redis();

        assertThat(redis.url().user()).isEqualTo(user);
        assertThat(redis.url().password().value()).isEqualTo(password);
        assertThat(redis.url().address()).isEqualTo(address);
        assertThat(redis.database()).isEqualTo(database);
    }

    @Test
    void redisTakesOneHost() {
        assertThatThrownBy(() -> Configs.of("queues: { q: {} }\nredis: { url: \"redis://a:1,b:2\" }"))
                .hasMessageContaining("must look like");
    }

    @Test
    void printsNoPassword() {
        Config config = Configs.load(
                "queues: { q: {} }\npostgres: { url: \"${URL}\" }", Map.of("URL", "postgresql://app:hunter2@db/jobs"));

        assertThat(config.postgres().url()).hasToString("postgresql://db:5432/jobs");
    }
}
