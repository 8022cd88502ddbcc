package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.BullMq.Version;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.RunningGateway;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.yaml.snakeyaml.Yaml;

/** Shows what BullMQ itself makes of the ids and options that Forebay refuses. */
class RefusedOptionsIT extends IntegrationTest {
    private RunningGateway gateway;
    private BullMq bull;

    @ParameterizedTest
    @EnumSource
    void bullMqRefusesThemToo(Version version) {
        start(version);

        for (String options : List.of(
                "{jobId: 7}",
                "{jobId: '7'}",
                "{jobId: '-7'}",
                "{jobId: '9007199254740992'}",
                "{jobId: 'a:b'}",
                "{jobId: 'a:b:c:d'}",
                "{jobId: '0:a:b'}",
                "{priority: 1.5}",
                "{priority: '1'}",
                "{sizeLimit: -1}",
                "{deduplication: []}",
                "{deduplication: {id: a, ttl: 1.5}}")) {
            JsonNode refused = refused(options);
            assertThatThrownBy(() -> add(refused), options).hasStackTraceContaining("IllegalStateException");
        }
    }

    @ParameterizedTest
    @EnumSource
    void bullMqMisplacesThem(Version version) {
        start(version);
        String plain = add(yaml("{deduplication: {id: 'a:b'}}"));
        bull.queue("upsertJobScheduler", "s", Map.of("pattern", "0 0 1 1 *"));
        String scheduled = redis.texts("ZRANGE", "bull:jobs:delayed", 0, -1).get(0);

        // Each is taken for a duplicate of a key that is there, and is lost.
        for (String id : List.of("meta", scheduled)) {
            add(refused("{jobId: '" + id + "'}"));
        }
        JsonNode onOwnersKey = refused("{jobId: 'de:a:b'}");
        assertThatThrownBy(() -> add(onOwnersKey)).hasMessageContaining("WRONGTYPE");
        assertThat(redis.waiting("jobs")).containsExactly(plain);

        String negative = add(refused("{priority: -1}"));
        String misspelt = add(refused("{dealy: 600000}"));
        String notLifo = add(refused("{lifo: 0}"));
        String neverDue = add(refused("{timestamp: -5000, delay: 1}"));
        String kept = add(refused("{removeOnComplete: '100'}"));
        bull.work();

        eventually(() -> assertThat(bull.runs())
                .extracting(BullMq.Run::id)
                .containsExactly(notLifo, plain, misspelt, kept, negative));
        assertThat(bull.queue("getJobState", neverDue).asText()).isEqualTo("delayed");
        assertThat(bull.queue("getJobState", kept).asText()).isEqualTo("unknown");

        add(refused("{removeOnComplete: 1.5}"));
        eventually(() -> assertThat(bull.errors()).anyMatch(error -> error.contains("not an integer")));
    }

    private void start(Version version) {
        gateway = stack.gateway().start();
        bull = stack.bullMq(version, "jobs");
    }

    private JsonNode refused(String yaml) {
        JsonNode options = yaml(yaml);
        assertThat(gateway.add("jobs", job("work", options.toString())).outcome())
                .as(yaml)
                .isEqualTo("400 invalid_job");
        return options;
    }

    private String add(JsonNode options) {
        return bull.queue("add", "work", Map.of(), options).get("id").asText();
    }

    private static JsonNode yaml(String text) {
        return Jsons.parse(Jsons.write(new Yaml().load(text)));
    }
}
