package dev.forebay.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.LoggingEvent;
import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class JsonLogsTest {
    @Test
    void anEventIsOneLineWhateverItHolds() {
        var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("some.Logger");
        Object[] arguments = {"a \"b\"\nc é"};
        LoggingEvent event =
                new LoggingEvent("", logger, Level.WARN, "Queue {}", new IllegalStateException("why"), arguments);
        event.setInstant(Instant.parse("2026-01-02T03:04:05Z"));

        String line = new String(new JsonLogs().encode(event), UTF_8);

        assertThat(line).hasLineCount(1).endsWith("}\n");
        JsonNode json = Json.tree(line);
        assertThat(Stream.of("time", "level", "logger", "message")
                        .map(field -> json.path(field).asText()))
                .containsExactly("2026-01-02T03:04:05.000Z", "WARN", "some.Logger", "Queue a \"b\"\nc é");
        assertThat(json.path("exception").asText()).contains("IllegalStateException: why", "JsonLogsTest.java");
    }

    @Test
    void anUnknownFormatStopsTheStart() {
        assertThatThrownBy(() -> JsonLogs.installIfAsked(Map.of("FOREBAY_LOG_FORMAT", "xml")))
                .isInstanceOf(StartFailure.class)
                .hasMessage("FOREBAY_LOG_FORMAT must be text or json");
    }
}
