package dev.forebay.job;

import dev.forebay.base.Texts;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes job ids, and judges the ones that producers choose. */
public final class JobIds {
    private static final int MAX_LENGTH = 256;
    private static final Pattern FRESH =
            Pattern.compile("\\p{XDigit}{8}-\\p{XDigit}{4}-7\\p{XDigit}{3}-\\p{XDigit}{4}-\\p{XDigit}{12}");
    private static final Pattern INTEGER = Pattern.compile("-?[0-9]+");

    /** BullMQ keeps a job under {@code <queue>:<id>}, beside the queue's own keys of these names. */
    private static final Set<String> QUEUE_KEYS = Set.copyOf(Texts.words("""
            active wait waiting waiting-children paused id delayed prioritized priority stalled stalled-check
            completed failed repeat limiter meta metrics events pc marker de"""));

    private static final ThreadLocal<SplittableRandom> RANDOM =
            ThreadLocal.withInitial(() -> new SplittableRandom(UUID.randomUUID().getLeastSignificantBits()));

    private JobIds() {}

    /** A version 7 UUID, so that ids sort by arrival. */
    public static String fresh(long now) {
        return timed(now, RANDOM.get().nextInt(0x1000)).toString();
    }

    /** Whether it has the form of a {@link #fresh} one. */
    public static boolean isFresh(String id) {
        return FRESH.matcher(id).matches();
    }

    static UUID timed(long millis, long twelveBits) {
        return new UUID((millis << 16) | 0x7000 | twelveBits, (RANDOM.get().nextLong() >>> 2) | Long.MIN_VALUE);
    }

    /** Whether a job can have this id. One that was added around Forebay may have a number. */
    public static boolean mayName(String id) {
        return INTEGER.matcher(id).matches() || flaw(id) == null;
    }

    /** Why a producer may not use this id, or null if it may. */
    public static @Nullable String flaw(String id) {
        if (INTEGER.matcher(id).matches()) {
            return "must not be an integer, which could clash with BullMQ's own ids";
        }
        if (id.indexOf(':') >= 0) {
            return "must not contain ':'";
        }
        if (QUEUE_KEYS.contains(id)) {
            return "is the name of one of the queue's own keys";
        }
        return Texts.flaw(id, MAX_LENGTH);
    }
}
