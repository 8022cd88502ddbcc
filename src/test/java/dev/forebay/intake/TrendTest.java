package dev.forebay.intake;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrendTest {
    @ParameterizedTest
    @CsvSource({
        "900 800 700, true",
        "1100 1090 1200 1190 1300 1290 1400 1390 1500 1490 1600 1590, false",
        "900 800 800 800 800 800 800 800, false",
        "2000 3000 4000 5000 4900 4800 4700 4600 4500 4400 4300 4200 4100 4000, true"
    })
    void countFallsOnlyIfItIsLowerThanAWhileAgoAndStillMoves(String counts, boolean isFalling) {
        long count = 1000;
        long now = 0;
        Trend trend = Trend.from(count, now);
        for (String next : counts.split(" ", -1)) {
            now += 1000;
            trend = trend.after(count, Long.parseLong(next), now);
            count = Long.parseLong(next);
        }

        assertThat(trend.isFalling(count, now)).isEqualTo(isFalling);
    }
}
