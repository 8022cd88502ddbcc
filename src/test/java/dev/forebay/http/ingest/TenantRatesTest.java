package dev.forebay.http.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.config.yaml.Rate;
import dev.forebay.fixture.TestClock;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TenantRatesTest {
    private final TestClock clock = new TestClock();
    private final TenantRates rates = new TenantRates(new Rate(1, Duration.ofSeconds(1)), clock);

    @Test
    void onlyTheTenantsThatHaveSentLatelyTakeMemoryAndNoneOfThoseIsForgotten() {
        for (int second = 0; second < 50; second++) {
            clock.advance(1000);
            rates.admit("loud");
            for (int n = 0; n < 1000; n++) {
                rates.admit(second + " " + n);
            }
            assertThatThrownBy(() -> rates.admit("loud")).hasMessage("The tenant loud may send 1 requests per 1s");
        }
        assertThat(rates.size()).isLessThan(2100);
    }
}
