package dev.forebay.drain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.job.StoredJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchSizerTest {
    private final BatchSizer sizer = new BatchSizer(Duration.ofMillis(500));
    private final StoredJob megabyte = DrainFixture.row(1, 1 << 20, "{}");

    @Test
    void batchesShrinkToAQuarterAndDoubleBackToTheFullSize() {
        List<Integer> sizes = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            sizer.failed(sizer.maxRows());
            sizes.add(sizer.maxRows());
        }
        for (int i = 0; i < 10; i++) {
            sizer.arrived(List.of(), 499);
            sizes.add(sizer.maxRows());
        }

        assertThat(sizes).containsExactly(125, 31, 7, 1, 1, 2, 4, 8, 16, 32, 64, 128, 256, 500, 500);
    }

    @Test
    void onlyALoneRowGetsMoreTimeAfterEachFailure() {
        List<Long> timeouts = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            timeouts.add(sizer.timeoutFor(List.of(megabyte)));
            sizer.failed(1);
        }

        assertThat(timeouts).containsExactly(1000L, 1256L, 2024L, 5096L, 17_384L, 17_384L);
        assertThat(sizer.timeoutFor(List.of(megabyte, megabyte))).isEqualTo(1000);
        assertThat(sizer.timeoutToSettle()).isEqualTo(1000);
    }

    @Test
    void aRowKeepsItsExtraTimeWhileOtherRowsArriveQuickly() {
        sizer.failed(1);
        sizer.strike(megabyte);

        sizer.arrived(List.of(DrainFixture.row(2)), 0);

        assertThat(sizer.extraTimeToRead()).isZero();
        assertThat(sizer.timeoutFor(List.of(megabyte))).isEqualTo(1256);
    }

    @Test
    void aRowStartsAfreshOnceItHasArrivedOrBeenGivenUp() {
        IntStream.range(0, 4).forEach(i -> sizer.strike(megabyte));
        sizer.arrived(List.of(megabyte), 0);

        assertThat(IntStream.rangeClosed(1, 10).filter(i -> sizer.strike(megabyte)))
                .containsExactly(5, 10);
    }
}
