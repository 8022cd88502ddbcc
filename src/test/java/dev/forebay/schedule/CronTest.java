package dev.forebay.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.forebay.base.InvalidField;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''              | must have five fields, or six with seconds first
            * * * *         | must have five fields, or six with seconds first
            0 0 0 * * * *   | must have five fields, or six with seconds first
            @DAILY          | must be one of @annually, @daily,
            H * * * *       | must not use H
            0 H(1-5) * * *  | must not use H
            60 * * * *      | must have each minute between 0 and 59
            0 0 0 * *       | must have each day of the month between 1 and 31
            0 22-2 * * *    | must not have a range that runs backwards, as 22-2 does
            */0 * * * *     | must not have a step of 0
            */15,30 * * * * | must not list the same minute twice
            0 0 L,L * *     | must not list the same day of the month twice
            0 0 * * 0,7     | must not list the same day of the week twice
            0 0 * * 5L,friL | must not list the same day of the week twice
            0 0 15W * *     | cannot have "15W" as its day of the month
            0 0 * * L       | cannot have "L" as its day of the week
            0 0 * * 1#6     | must have one day of the week before #
            0 0 * * 1#1,2#1 | must have one day of the week before #
            0 0 31 2 *      | must name a day that one of its months has
            0 0 31 4,6 ?    | must name a day that one of its months has
            """)
    void saysWhyItRefusesAPattern(String pattern, String flaw) {
        assertThatExceptionOfType(InvalidField.class)
                .isThrownBy(() -> Cron.parse(pattern))
                .satisfies(refusal -> assertThat(refusal.flaw()).startsWith(flaw));
    }

    @Test
    void refusesAPatternLongerThanBullMqTakes() {
        String longest = "* * * * *" + " ".repeat(1015);

        assertThat(Cron.parse(longest).nextAfter(0, ZoneId.of("UTC"))).isEqualTo(60_000);
        assertThatExceptionOfType(InvalidField.class)
                .isThrownBy(() -> Cron.parse(longest + " "))
                .withMessageContaining("at most 1024 characters");
    }

    /** BullMQ is no guide here, because it often finds no time at all on these days. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 9 * * *     | 2021-04-04T00:00+11:00 | 2021-04-04T09:00+10:30
            45 1 * * *    | 2021-04-04T01:45+11:00 | 2021-04-05T01:45+10:30
            45 * * * *    | 2021-04-04T01:45+11:00 | 2021-04-04T01:45+10:30
            15,40 2 * * * | 2021-10-03T00:00+10:30 | 2021-10-03T02:40+11:00
            """)
    void keepsGoingWhenTheClocksChangeByHalfAnHour(String pattern, OffsetDateTime after, OffsetDateTime due) {
        assertThat(Cron.parse(pattern).nextAfter(after.toInstant().toEpochMilli(), ZoneId.of("Australia/Lord_Howe")))
                .isEqualTo(due.toInstant().toEpochMilli());
    }
}
