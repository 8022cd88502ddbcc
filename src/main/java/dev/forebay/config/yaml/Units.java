package dev.forebay.config.yaml;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations and sizes as people type them. */
public final class Units {
    public static final long MB = 1 << 20;

    private static final Pattern AMOUNT = Pattern.compile("([0-9]{1,15}(?:\\.[0-9]{1,6})?) *([A-Za-z%]*)");

    public static final Map<String, Long> MILLIS = spelt(Map.of(
            "ms msec msecs millis millisecond milliseconds", 1L,
            "s sec secs second seconds", 1000L,
            "m min mins minute minutes", 60_000L,
            "h hr hrs hour hours", 3_600_000L,
            "d day days", 86_400_000L,
            "w week weeks", 604_800_000L));
    static final Map<String, Long> BYTES = spelt(Map.of(
            " b byte bytes", 1L, "kb kib ki", 1024L, "mb mib mi", MB, "gb gib gi", MB << 10, "tb tib ti", MB << 20));
    static final Map<String, Long> PERCENT = Map.of("%", 1L);

    private Units() {}

    /** Rewrites {@code 1_000} as {@code 1000}, and {@code .5} as {@code 0.5}. */
    static String plain(String number) {
        return number.replaceAll("(?<=[0-9])_(?=[0-9])", "").replaceFirst("^\\.(?=[0-9])", "0.");
    }

    /** The amount in the smallest unit, or -1 if the text is not a whole number of that. A size is rounded down. */
    static long parse(String text, Map<String, Long> units) {
        Matcher amount = AMOUNT.matcher(text);
        Long unit = amount.matches() ? units.get(amount.group(2).toLowerCase(Locale.ROOT)) : null;
        if (unit == null) {
            return -1;
        }
        BigDecimal exact = new BigDecimal(amount.group(1)).multiply(new BigDecimal(unit));
        // Few decimals of a power of two are whole.
        boolean rounds = unit > 1 && units.equals(BYTES);
        try {
            return (rounds ? exact.setScale(0, RoundingMode.DOWN) : exact).longValueExact();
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

    private static Map<String, Long> spelt(Map<String, Long> bySpellings) {
        Map<String, Long> units = new HashMap<>();
        bySpellings.forEach(
                (spellings, size) -> List.of(spellings.split(" ", -1)).forEach(unit -> units.put(unit, size)));
        return Map.copyOf(units);
    }
}
