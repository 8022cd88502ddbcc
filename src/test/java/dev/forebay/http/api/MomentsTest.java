package dev.forebay.http.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MomentsTest {
    private static final long NOW = Instant.parse("2026-01-02T12:00:00Z").toEpochMilli();

    @ParameterizedTest
    @CsvSource({
        "2h, 2026-01-02T10:00:00Z",
        "1.5 D ago, 2026-01-01T00:00:00Z",
        "2026-01-01, 2026-01-01T00:00:00Z",
        "2026-01-01 03:04, 2026-01-01T03:04:00Z",
        "2026-01-01t03:04:05.678z, 2026-01-01T03:04:05.678Z",
        "2026-01-01T03:04:05+02:00, 2026-01-01T01:04:05Z",
        "2026-01-01T03:04:05 02:00, 2026-01-01T01:04:05Z",
        "99999999d, 1970-01-01T00:00:00Z",
        "0001-01-01, 1970-01-01T00:00:00Z",
        "9999-12-31, 5000-01-01T00:00:00Z"
    })
    void timesAreReadAsPeopleTypeThem(String text, Instant meant) {
        assertThat(Moments.parse(text, NOW)).isEqualTo(meant.toEpochMilli());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "2", "-2h", "2026", "2026-13-01", "01/02/2026", "+999999999-01-01"})
    void whatCouldMeanSeveralTimesIsRefused(String text) {
        assertThat(Moments.parse(text, NOW)).isNull();
    }
}
