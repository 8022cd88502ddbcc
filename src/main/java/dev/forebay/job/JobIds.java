package dev.forebay.job;

import dev.forebay.base.Texts;
import java.util.List;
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
    private static final Pattern OF_A_SCHEDULER = Pattern.compile("repeat:[^\\x00]{1,256}:[0-9]{13}");
    private static final Pattern INTEGER = Pattern.compile("0|-?[1-9][0-9]{0,15}");

    /** BullMQ refuses the integers that JavaScript holds exactly. Its counter never reaches the others. */
    private static final long LARGEST_REFUSED = 1L << 53;

    /** BullMQ keeps a job under {@code <queue>:<id>}, beside the queue's own keys of these names. */
    private static final Set<String> QUEUE_KEYS = Set.copyOf(Texts.words("""
            active wait waiting-children paused id delayed prioritized priority stalled stalled-check
            completed failed repeat limiter meta metrics events pc marker de
            metrics:completed:data metrics:failed:data"""));

    /** These start a wake-up marker that workers discard, the keys of deduplication, and the jobs of a schedule. */
    private static final List<String> RESERVED_PREFIXES = List.of("0:", "de:", "dn:", "repeat:");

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

    /** Whether a job can have this id. One that was added around Forebay may have a number, and a scheduler makes its own. */
    public static boolean mayName(String id) {
        return isInteger(id) || OF_A_SCHEDULER.matcher(id).matches() || flaw(id) == null;
    }

    /** Why a producer may not use this id, or null if it may. */
    public static @Nullable String flaw(String id) {
        if (isInteger(id)) {
            return "must not be an integer, which could clash with BullMQ's own ids";
        }
        // A job's further keys, such as <id>:lock, have one colon or three, so no id can name one of them.
        if (id.indexOf(':') >= 0 && id.split(":", -1).length != 3) {
            return "must contain no ':' or exactly two, as in BullMQ";
        }
        for (String prefix : RESERVED_PREFIXES) {
            if (id.startsWith(prefix)) {
                return "must not start with '" + prefix + "', which BullMQ keeps for itself";
            }
        }
        if (QUEUE_KEYS.contains(id)) {
            return "is the name of one of the queue's own keys";
        }
        return Texts.flaw(id, MAX_LENGTH);
    }

    private static boolean isInteger(String id) {
        return INTEGER.matcher(id).matches() && Math.abs(Long.parseLong(id)) <= LARGEST_REFUSED;
    }
}
