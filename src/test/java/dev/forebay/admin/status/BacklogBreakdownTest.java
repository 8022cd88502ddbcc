package dev.forebay.admin.status;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BacklogBreakdownTest {
    @Test
    void countingGoesOnWithinAMinuteOfAnOutage() {
        assertThat(BacklogBreakdown.restAfter(100)).isEqualTo(5000);
        assertThat(BacklogBreakdown.restAfter(90_000)).isEqualTo(60_000);
    }
}
