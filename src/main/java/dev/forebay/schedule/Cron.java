package dev.forebay.schedule;

import static java.time.temporal.ChronoUnit.SECONDS;

import dev.forebay.base.InvalidField;
import java.text.ParseException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.quartz.CronExpression;

/**
 * A cron pattern, as BullMQ 6 reads it. A worker computes every time after the first, so a pattern that BullMQ refuses
 * is refused here. Quartz finds the matches in local time, and this class places them in a zone.
 */
public final class Cron {
    private static final int MAX_LENGTH = 1024;
    private static final Map<String, String> SHORTHANDS = Map.of(
            "@yearly", "0 0 1 1 *",
            "@annually", "0 0 1 1 *",
            "@monthly", "0 0 1 * *",
            "@weekly", "0 0 * * 0",
            "@daily", "0 0 * * *",
            "@hourly", "0 * * * *",
            "@minutely", "* * * * *",
            "@secondly", "* * * * * *",
            "@weekdays", "0 0 * * 1-5",
            "@weekends", "0 0 * * 0,6");
    private static final Pattern SPACE = Pattern.compile("\\s+");
    private static final Pattern RANGE =
            Pattern.compile("(?:[*?]|(?<from>\\w+)(?:-(?<to>\\w+))?)(?:/(?<step>\\d{1,9}))?");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");
    private static final Pattern HASHED = Pattern.compile("H([(/#].*)?");
    private static final Pattern LAST_WEEKDAY = Pattern.compile("(\\d|[A-Za-z]{3})L");
    private static final Pattern NTH_WEEKDAY = Pattern.compile("(\\w+)#([1-5])");

    /** One for each way that a day can match, because Quartz takes only one at a time. */
    private final List<CronExpression> alternatives;

    private final BitSet hours;
    private final BitSet months;

    private Cron(List<CronExpression> alternatives, BitSet hours, BitSet months) {
        this.alternatives = alternatives;
        this.hours = hours;
        this.months = months;
    }

    /** Throws an {@link InvalidField} whose flaw reads after the word "pattern". */
    public static Cron parse(String pattern) {
        List<String> fields = fields(pattern);
        BitSet seconds = Field.SECOND.values(items(fields.get(0)));
        BitSet minutes = Field.MINUTE.values(items(fields.get(1)));
        BitSet hours = Field.HOUR.values(items(fields.get(2)));
        BitSet months = Field.MONTH.values(items(fields.get(4)));
        String time = list(seconds.stream()) + " " + list(minutes.stream()) + " " + list(hours.stream());
        String month = list(months.stream());
        String days = fields.get(3);
        String weekdays = fields.get(5);

        List<String> dates = new ArrayList<>();
        if (!isOpen(days)) {
            daysOfMonth(days, months).forEach(day -> dates.add(day + " " + month + " ?"));
        }
        if (!isOpen(weekdays)) {
            daysOfWeek(weekdays).forEach(day -> dates.add("? " + month + " " + day));
        } else if (isOpen(days)) {
            dates.add("* " + month + " ?");
        }
        if (dates.isEmpty()) {
            throw refusal("must name a day that one of its months has");
        }
        return new Cron(dates.stream().map(date -> quartz(time + " " + date)).toList(), hours, months);
    }

    /** The first time strictly after this one, in epoch milliseconds, or null if the next century has none. */
    public @Nullable Long nextAfter(long epochMillis, ZoneId zone) {
        ZoneRules rules = zone.getRules();
        boolean everyHour = hours.cardinality() == 24;
        Instant reached = Instant.ofEpochMilli(epochMillis).truncatedTo(SECONDS);
        LocalDateTime began = LocalDateTime.ofInstant(reached, zone);
        LocalDateTime from = began.plusSeconds(1);
        LocalDateTime match = firstFrom(from);
        // Each round covers the time up to the next change of the clocks.
        while (match != null) {
            Instant due = match.toInstant(rules.getOffset(reached));
            ZoneOffsetTransition change = rules.nextTransition(reached);
            if (change == null) {
                return due.toEpochMilli();
            }
            LocalDateTime landing = change.getDateTimeAfter();
            if (due.isBefore(change.getInstant())) {
                return missesFirstMidnight(began, match, change)
                        ? match.toInstant(change.getOffsetAfter()).toEpochMilli()
                        : due.toEpochMilli();
            }
            if (change.isGap() && match.isBefore(landing)) {
                // BullMQ makes up only for hours that are skipped whole.
                if (!everyHour && landing.getMinute() == 0) {
                    long intoHour = match.getMinute() * 60L + match.getSecond();
                    return change.getInstant().plusSeconds(intoHour).toEpochMilli();
                }
                match = firstFrom(landing);
            } else if (change.isOverlap() && everyHour && landing.isBefore(from)) {
                match = firstFrom(landing);
            }
            reached = change.getInstant();
        }
        return null;
    }

    /**
     * Where the hour after midnight repeats, as in Havana, BullMQ often enters the day at its second midnight. It does
     * so when it leaps there from the day or month before, unless it leaps from that one's own first hour.
     */
    private boolean missesFirstMidnight(LocalDateTime began, LocalDateTime match, ZoneOffsetTransition change) {
        LocalDateTime midnight = change.getDateTimeAfter();
        if (!midnight.toLocalTime().equals(LocalTime.MIDNIGHT)
                || match.isBefore(midnight)
                || !began.isBefore(midnight)) {
            return false;
        }
        LocalDate eve = midnight.toLocalDate().minusDays(1);
        LocalDateTime leap = (months.get(eve.getMonthValue()) ? eve : eve.withDayOfMonth(1)).atStartOfDay();
        if (began.isBefore(leap)) {
            return false;
        }
        LocalDateTime first = firstFrom(eve.atStartOfDay());
        boolean eveMatches = first != null && first.isBefore(midnight);
        // From the last hour of a matching day it walks into the next, and does not leap.
        return eveMatches ? !(began.getHour() == 23 && hours.get(23)) : !began.isBefore(leap.plusHours(1));
    }

    private @Nullable LocalDateTime firstFrom(LocalDateTime earliest) {
        Date before = Date.from(earliest.minusSeconds(1).toInstant(ZoneOffset.UTC));
        return alternatives.stream()
                .map(alternative -> alternative.getTimeAfter(before))
                .filter(Objects::nonNull)
                .map(match -> LocalDateTime.ofInstant(match.toInstant(), ZoneOffset.UTC))
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    /** UTC stands for a clock that never changes, which keeps Quartz's own rules for daylight saving out of it. */
    private static CronExpression quartz(String expression) {
        try {
            CronExpression parsed = new CronExpression(expression);
            parsed.setTimeZone(TimeZone.getTimeZone(ZoneOffset.UTC));
            return parsed;
        } catch (ParseException e) {
            throw new IllegalStateException("Quartz cannot read " + expression, e);
        }
    }

    /** Always six, with the seconds first. */
    private static List<String> fields(String pattern) {
        if (pattern.length() > MAX_LENGTH) {
            throw refusal("must have at most " + MAX_LENGTH + " characters");
        }
        String spelledOut = SHORTHANDS.getOrDefault(pattern, pattern);
        if (spelledOut.startsWith("@")) {
            throw refusal(
                    "must be one of " + String.join(", ", new TreeSet<>(SHORTHANDS.keySet())) + " if it starts with @");
        }
        List<String> fields = SPACE.splitAsStream(spelledOut)
                .filter(field -> !field.isEmpty())
                .toList();
        return switch (fields.size()) {
            case 5 -> Stream.concat(Stream.of("0"), fields.stream()).toList();
            case 6 -> fields;
            default -> throw refusal("must have five fields, or six with seconds first");
        };
    }

    /** Days that none of the months has are left out, because Quartz would search a century for them. */
    private static List<String> daysOfMonth(String field, BitSet months) {
        List<String> items = items(field);
        List<String> alternatives = new ArrayList<>();
        if (items.remove("L")) {
            if (items.contains("L")) {
                throw Field.DAY.repeated();
            }
            alternatives.add("L");
        }
        BitSet days = Field.DAY.values(items);
        int longest =
                months.stream().map(month -> Month.of(month).maxLength()).max().orElseThrow();
        days.clear(longest + 1, 32);
        if (!days.isEmpty()) {
            alternatives.add(list(days.stream()));
        }
        return alternatives;
    }

    /** Quartz counts the days of the week from 1. */
    private static Collection<String> daysOfWeek(String field) {
        Matcher nth = NTH_WEEKDAY.matcher(field);
        if (nth.matches()) {
            return List.of((Field.WEEKDAY.value(nth.group(1)) % 7 + 1) + "#" + nth.group(2));
        }
        if (field.contains("#")) {
            throw refusal("must have one day of the week before #, and a number from 1 to 5 after it");
        }
        Set<String> alternatives = new TreeSet<>();
        List<String> ranges = new ArrayList<>();
        for (String item : items(field)) {
            Matcher last = LAST_WEEKDAY.matcher(item);
            if (!last.matches()) {
                ranges.add(item);
            } else if (!alternatives.add((Field.WEEKDAY.value(last.group(1)) % 7 + 1) + "L")) {
                throw Field.WEEKDAY.repeated();
            }
        }
        if (!ranges.isEmpty()) {
            alternatives.add(list(Field.WEEKDAY.values(ranges).stream().map(day -> day + 1)));
        }
        return alternatives;
    }

    /** A field that lists every day still counts as restricted. */
    private static boolean isOpen(String field) {
        return field.equals("*") || field.equals("?");
    }

    private static List<String> items(String field) {
        return new ArrayList<>(List.of(field.split(",", -1)));
    }

    private static String list(IntStream values) {
        return values.mapToObj(Integer::toString).collect(Collectors.joining(","));
    }

    private static InvalidField refusal(String flaw) {
        return new InvalidField("", flaw);
    }

    /** Ranges are spelled out here, because BullMQ refuses a list that reaches any value twice. */
    private record Field(String label, int min, int max, List<String> names) {
        static final Field SECOND = new Field("second", 0, 59, List.of());
        static final Field MINUTE = new Field("minute", 0, 59, List.of());
        static final Field HOUR = new Field("hour", 0, 23, List.of());
        static final Field DAY = new Field("day of the month", 1, 31, List.of());
        static final Field MONTH = new Field(
                "month",
                1,
                12,
                List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"));
        static final Field WEEKDAY =
                new Field("day of the week", 0, 7, List.of("sun", "mon", "tue", "wed", "thu", "fri", "sat"));

        BitSet values(List<String> items) {
            BitSet all = new BitSet();
            for (String item : items) {
                BitSet values = range(item);
                if (all.intersects(values)) {
                    throw repeated();
                }
                all.or(values);
            }
            return all;
        }

        private BitSet range(String item) {
            if (HASHED.matcher(item).matches()) {
                throw refusal("must not use H, which stands for a random value");
            }
            Matcher range = RANGE.matcher(item);
            if (!range.matches()) {
                throw unreadable(item);
            }
            String from = range.group("from");
            String to = range.group("to");
            String step = range.group("step");
            int first = from == null ? min : value(from);
            int openEnd = from == null || step != null ? max : first;
            int last = to == null ? openEnd : value(to);
            int stride = step == null ? 1 : Integer.parseInt(step);
            if (first > last) {
                throw refusal("must not have a range that runs backwards, as " + item + " does");
            }
            if (stride == 0) {
                throw refusal("must not have a step of 0");
            }
            BitSet values = new BitSet();
            for (int value = first; value <= last; value += stride) {
                values.set(equals(WEEKDAY) ? value % 7 : value);
            }
            return values;
        }

        int value(String text) {
            int index = names.indexOf(text.toLowerCase(Locale.ROOT));
            if (index >= 0) {
                return min + index;
            }
            if (!NUMBER.matcher(text).matches()) {
                throw unreadable(text);
            }
            int value = Integer.parseInt(text);
            if (value < min || value > max) {
                throw refusal("must have each " + label + " between " + min + " and " + max);
            }
            return value;
        }

        InvalidField repeated() {
            return refusal("must not list the same " + label + " twice");
        }

        private InvalidField unreadable(String text) {
            return refusal("cannot have \"" + text + "\" as its " + label);
        }
    }
}
