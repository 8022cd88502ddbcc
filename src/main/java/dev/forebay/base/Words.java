package dev.forebay.base;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Figures and lists, as a person reads them in a sentence. */
public final class Words {
    private static final int MOST_NAMED = 3;

    private Words() {}

    public static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** For a noun whose plural adds an s. */
    public static String count(long value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    /** Gives the two largest units, rounded down. */
    public static String duration(long millis) {
        Duration time = Duration.ofMillis(Math.max(0, millis));
        if (time.toDays() > 0) {
            return time.toDays() + "d " + time.toHoursPart() + "h";
        }
        if (time.toHours() > 0) {
            return time.toHours() + "h " + time.toMinutesPart() + "m";
        }
        return (time.toMinutes() > 0 ? time.toMinutes() + "m " : "") + time.toSecondsPart() + "s";
    }

    /** Names the first few, and counts the rest. */
    public static String names(List<String> all) {
        String named = String.join(", ", all.subList(0, Math.min(all.size(), MOST_NAMED)));
        return all.size() > MOST_NAMED ? named + " and " + number(all.size() - MOST_NAMED) + " more" : named;
    }
}
