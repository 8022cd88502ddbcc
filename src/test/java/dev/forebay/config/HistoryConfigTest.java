package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.config.yaml.ConfigException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryConfigTest {
    private static final String POSTGRES = "postgres: { url: 'postgres://localhost/forebay' }\n";
    private static final String SOURCE =
            "\nqueues: { q: }\nsources: { s: { provider: slack, secrets: [s], routes: [{ queue: q }], %s } }";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        history: 7d           | raw: false            | history (line 2): must be false, or a mapping such as
        history: { keep: 7 }  | raw: false            | history.keep (line 2): must be a duration
        history: false        | history: { keep: 1d } | sources.s.history (line 4): needs history to be on
        history: {}           | redact: "email, tel"  | write several as [email, phone]
        history: {}           | redact: ["*_email"]   | sources.s.redact[0] (line 4): must be one field's name or path
        history: {}           | redact: ["."]         | sources.s.redact[0] (line 4): must be one field's name or path
        """)
    void aMistakeIsNamed(String history, String ofSource, String mistake) {
        assertThatThrownBy(() -> load(POSTGRES + history, ofSource))
                .isInstanceOfSatisfying(
                        ConfigException.class,
                        faulty -> assertThat(faulty.mistakes())
                                .singleElement()
                                .asString()
                                .contains(mistake));
    }

    @Test
    void aDiskAloneCannotKeepHistory() {
        assertThatThrownBy(() -> load("disk: { path: d }\nhistory: {}", "raw: false"))
                .isInstanceOfSatisfying(
                        ConfigException.class,
                        faulty -> assertThat(faulty.mistakes())
                                .singleElement()
                                .asString()
                                .contains("history (line 2): needs postgres"));
    }

    @Test
    void aSourcesFieldsAddToItsPresetsUnlessTheyAreNone() {
        assertThat(recording("redact: email").redact()).containsExactly(FieldPath.of(".token"), FieldPath.of("email"));
        assertThat(recording("redact: []").redact()).isEmpty();
        assertThat(recording("history: true").keep()).isEqualTo(Duration.ofDays(2));
    }

    @Test
    void redactionWithoutHistoryIsWarnedOf() {
        assertThat(ConfigWarnings.of(load(POSTGRES, "redact: [email]")))
                .anyMatch(warning -> warning.startsWith("sources.s: redact applies to history alone"));
        assertThat(ConfigWarnings.of(load(POSTGRES, "raw: false"))).noneMatch(warning -> warning.contains("redact"));
    }

    private static Recording recording(String ofSource) {
        return load(POSTGRES + "history: { keep: 2d }", ofSource)
                .sources()
                .get("s")
                .recording();
    }

    private static Config load(String top, String ofSource) {
        return Configs.load(top + SOURCE.formatted(ofSource), Map.of());
    }
}
