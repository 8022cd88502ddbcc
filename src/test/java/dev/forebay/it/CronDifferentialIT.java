package dev.forebay.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.InvalidField;
import dev.forebay.fixture.BullMqCron;
import dev.forebay.fixture.BullMqCron.Answer;
import dev.forebay.fixture.BullMqCron.Search;
import dev.forebay.schedule.Cron;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The years are past ones, on which the zone data of Node and of the JDK agree. */
class CronDifferentialIT {
    private static final long YEAR_2015 = Instant.parse("2015-01-01T00:00:00Z").toEpochMilli();
    private static final long HOUR = 3_600_000;
    private static final long EIGHT_YEARS = 8 * 365 * 24 * HOUR;

    private final Random random = new Random(1);

    @Test
    void readsPatternsAsBullMqDoes() {
        Stream<String> shorthands = Stream.of(
                "@yearly @annually @monthly @weekly @daily @hourly @minutely @secondly @weekdays @weekends".split(" "));
        List<Search> searches = Stream.concat(
                        shorthands, Stream.generate(this::pattern).limit(1200))
                // BullMQ overlooks a repeated day that the month does not have, and Cron does not.
                .filter(pattern -> !flaw(pattern).contains("same day of the month"))
                .map(pattern -> new Search(pattern, pick("UTC UTC UTC UTC UTC UTC UTC Asia/Kolkata"), anyTime(), 3))
                .toList();

        assertSameAnswers(searches);
    }

    @Test
    void crossesChangesOfTheClocksAsBullMqDoes() {
        String zones = "Europe/Berlin America/New_York America/Santiago America/Havana";

        assertSameAnswers(
                Stream.generate(() -> nearAChange(pick(zones))).limit(1000).toList());
    }

    /** BullMQ goes astray on the Sunday of such a change, so these patterns leave it out. */
    @Test
    void crossesAHalfHourChangeAsBullMqDoes() {
        assertSameAnswers(Stream.generate(() -> nearAChange("Australia/Lord_Howe"))
                .filter(search -> search.pattern().endsWith("* * 6"))
                .limit(50)
                .toList());
    }

    @Test
    void acceptsNoMistypedPatternThatBullMqRefuses() {
        List<Search> accepted = Stream.generate(() -> new Search(mistyped(pattern()), "UTC", anyTime(), 1))
                .limit(10_000)
                .filter(search -> isAccepted(search.pattern()))
                .toList();

        assertThat(accepted).hasSizeGreaterThan(500);
        assertSameAnswers(accepted);
    }

    private static void assertSameAnswers(List<Search> searches) {
        List<Answer> answers = BullMqCron.answers(searches);
        List<String> differences = new ArrayList<>();
        for (int i = 0; i < searches.size(); i++) {
            Search search = searches.get(i);
            Answer answer = answers.get(i);
            if (isAccepted(search.pattern()) != (answer.refusal() == null)) {
                differences.add("only one accepts \"%s\": %s".formatted(search.pattern(), answer));
            } else if (answer.refusal() == null) {
                differences.addAll(differences(search, answer.times()));
            }
        }
        assertThat(differences.stream().limit(10)).isEmpty();
    }

    private static List<String> differences(Search search, List<Long> times) {
        Cron cron = Cron.parse(search.pattern());
        ZoneId zone = ZoneId.of(search.zone());
        List<String> differences = new ArrayList<>();
        Long after = search.start();
        for (Long expected : times) {
            Long actual = cron.nextAfter(after, zone);
            if (!Objects.equals(actual, expected)) {
                differences.add("\"%s\" in %s after %s gives %s, and in BullMQ %s"
                        .formatted(
                                search.pattern(), zone, show(after, zone), show(actual, zone), show(expected, zone)));
            }
            after = expected;
        }
        return differences;
    }

    private static String show(Long time, ZoneId zone) {
        return time == null
                ? "nothing"
                : Instant.ofEpochMilli(time).atZone(zone).toOffsetDateTime().toString();
    }

    private static boolean isAccepted(String pattern) {
        return flaw(pattern).isEmpty();
    }

    private static String flaw(String pattern) {
        try {
            Cron.parse(pattern);
            return "";
        } catch (InvalidField e) {
            return e.flaw();
        }
    }

    private Search nearAChange(String zone) {
        ZoneOffsetTransition change = ZoneId.of(zone).getRules().nextTransition(Instant.ofEpochMilli(anyTime()));
        int day = change.getDateTimeAfter().getDayOfMonth();
        int month = change.getDateTimeAfter().getMonthValue();
        String pattern = String.join(
                " ",
                pick("0 0 0 30 */20 59"),
                pick("0 0 30 15 45 59 */15 */30 10,40 *"),
                pick("* * 0 0 1 2 2 3 23 9 0,23 0-3 1,2 2,3 2,4 */2 1-23 0-22 0-23"),
                pick("* * ?;* * ?;* * ?;* * 0;* * 6;* * 6-7;%d * *;%d %d *".formatted(day, day, month), ";"));
        // BullMQ may lose an hour of a later day if it starts less than a second before the clocks go back.
        long before = switch (random.nextInt(5)) {
            case 0 -> random.nextInt(-2, 3) * 1000L + (change.isGap() ? 500 * random.nextInt(2) : 0);
            case 1 -> random.nextInt(-4, 8) * HOUR / 4;
            case 2 -> random.nextLong(-HOUR, 3 * HOUR);
            case 3 -> random.nextLong(27 * HOUR);
            default -> random.nextLong(pattern.endsWith("?") ? 50 * HOUR : 40 * 24 * HOUR);
        };
        return new Search(pattern, zone, change.getInstant().toEpochMilli() - before, 3);
    }

    private String pattern() {
        List<String> fields = new ArrayList<>();
        if (random.nextBoolean()) {
            fields.add(field(0, 59, "0"));
        }
        fields.add(field(0, 59, "00 05 */90"));
        fields.add(field(0, 23, "0 09 ?/6"));
        fields.add(random.nextBoolean() ? pick("* ?") : field(1, 31, "L L L 29 30 31 1-31"));
        fields.add(field(1, 12, "2 feb FEB Apr jan-mar JUN-dec/2 jul/3 may,aug sep-OCT nov"));
        fields.add(
                switch (random.nextInt(5)) {
                    case 0, 1 -> pick("* ?");
                    case 2 -> pick("0 1 2 3 4 5 6 7 sun THU") + "#" + random.nextInt(1, 6);
                    default -> field(0, 7, "sun MON-FRI Sat tue-thu/2 wed/2 5-7 0-7 0L 1L 5L 6L friL THUL");
                });
        return pick(",,, ", ",") + String.join(pick(" , , ,  ,\t", ","), fields) + pick(",,,\n", ",");
    }

    private String field(int min, int max, String specials) {
        return switch (random.nextInt(6)) {
            case 0 -> pick("* * ?");
            case 1, 2 -> item(min, max, specials) + "," + item(min, max, specials);
            default -> item(min, max, specials);
        };
    }

    private String item(int min, int max, String specials) {
        int from = random.nextInt(min, max + 1);
        int to = random.nextInt(from, max + 1);
        int step = random.nextInt(1, max + 1);
        return switch (random.nextInt(8)) {
            case 0 -> "*/" + step;
            case 1 -> from + "/" + step;
            case 2 -> from + "-" + to;
            case 3 -> from + "-" + to + "/" + step;
            case 4, 5 -> pick(specials);
            default -> Integer.toString(from);
        };
    }

    private String mistyped(String pattern) {
        int at = random.nextInt(pattern.length());
        String typed = pick(";0;1;7;9;*;?;,;-;/;#;L;l;W;H;_;.;+; ;sun;jan;\u001f", ";");
        return pattern.substring(0, at) + typed + pattern.substring(at + random.nextInt(2));
    }

    private long anyTime() {
        return YEAR_2015 + random.nextLong(EIGHT_YEARS);
    }

    private String pick(String choices) {
        return pick(choices, " ");
    }

    private String pick(String choices, String separator) {
        String[] all = choices.split(separator, -1);
        return all[random.nextInt(all.length)];
    }
}
