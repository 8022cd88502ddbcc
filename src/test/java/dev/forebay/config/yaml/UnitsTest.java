package dev.forebay.config.yaml;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({"500ms, 500", "1.5s, 1500", "3d, 259200000", "500, -1", "0.5ms, -1", "-1s, -1", "999999999999999d, -1"})
    void aDurationNeedsItsUnit(String text, long millis) {
        assertThat(Units.parse(text, Units.MILLIS)).isEqualTo(millis);
    }

    @ParameterizedTest
    @CsvSource({"100, 100", "2KB, 2048", "5 mb, 5242880", "1GiB, 1073741824", "5M, -1"})
    void sizesArePowersOfTwo(String text, long bytes) {
        assertThat(Units.parse(text, Units.BYTES)).isEqualTo(bytes);
    }

    @Test
    void describesInTheLargestWholeUnit() {
        assertThat(Units.describe(Duration.ofMinutes(2))).isEqualTo("2m");
        assertThat(Units.describe(Duration.ofMillis(1500))).isEqualTo("1500ms");
        assertThat(Units.describeBytes(5 << 20)).isEqualTo("5MB");
        assertThat(Units.describeBytes(1025)).isEqualTo("1025 bytes");
    }
}
