package dev.forebay.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdempotencyKeyTest {
    /** Worked out apart from this code. Marks are stored, so a release must never change them. */
    @Test
    void keyIsStable() {
        assertThat(IdempotencyKey.of(0, "client", "billing", "payments", "key", "0")
                        .digest())
                .isEqualTo("TQTNo3D0yrg1nwNhyD5yfA");
    }

    @Test
    void partsDoNotRunTogether() {
        assertThat(Stream.of(
                        IdempotencyKey.of(0, "a", "bc"),
                        IdempotencyKey.of(0, "ab", "c"),
                        IdempotencyKey.of(0, "\uD800"),
                        IdempotencyKey.of(0, "\uD801"),
                        IdempotencyKey.of(0, "?")))
                .doesNotHaveDuplicates();
    }
}
