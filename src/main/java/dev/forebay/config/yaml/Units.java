package dev.forebay.config.yaml;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations and sizes as people type them. */
public final class Units {
    public static final long MB = 1 << 20;

    private static final Pattern AMOUNT = Pattern.compile("([0-9]{1,15}(?:\\.[0-9]{1,6})?) ?([A-Za-z%]*)");

    public static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
    static final Map<String, Long> BYTES =
            Map.of("", 1L, "b", 1L, "kb", 1024L, "kib", 1024L, "mb", MB, "mib", MB, "gb", MB << 10, "gib", MB << 10);
    static final Map<String, Long> PERCENT = Map.of("%", 1L);

    private Units() {}

    /** The amount in the smallest unit, or -1 if the text is not a whole number of that. */
    static long parse(String text, Map<String, Long> units) {
        Matcher amount = AMOUNT.matcher(text);
        Long unit = amount.matches() ? units.get(amount.group(2).toLowerCase(Locale.ROOT)) : null;
        try {
            BigDecimal exact = unit == null ? null : new BigDecimal(amount.group(1)).multiply(new BigDecimal(unit));
            return exact == null ? -1 : exact.longValueExact();
        } catch (ArithmeticException fractionalOrHuge) {
            return -1;
        }
    }

    /** Reads a duration, or gives -1. */
    public static long millis(String text) {
        return parse(text, MILLIS);
    }

    public static String describe(Duration duration) {
        long millis = duration.toMillis();
        for (String unit : List.of("d", "h", "m", "s")) {
            long size = requireNonNull(MILLIS.get(unit));
            if (millis >= size && millis % size == 0) {
                return millis / size + unit;
            }
        }
        return millis + "ms";
    }

    public static String describeBytes(long bytes) {
        if (bytes >= MB && bytes % MB == 0) {
            return bytes / MB + "MB";
        }
        return bytes >= 1024 && bytes % 1024 == 0 ? bytes / 1024 + "KB" : bytes + " bytes";
    }
}
