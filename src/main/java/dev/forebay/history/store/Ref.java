package dev.forebay.history.store;

import dev.forebay.job.RequestIds;
import java.util.Comparator;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names an event, and orders it by its arrival.
 *
 * @param part its index in a batch, or {@link #WHOLE}
 */
public record Ref(UUID request, int part) implements Comparable<Ref> {
    public static final int WHOLE = -1;
    public static final Ref FIRST = before(0);
    public static final Ref LAST = before(Long.MAX_VALUE >>> 16);

    private static final Pattern FORM =
            Pattern.compile("(?i)([0-7][0-9a-f]{7}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:\\.([0-9]{1,6}))?");
    /** As Postgres compares them. */
    private static final Comparator<Ref> ORDER = Comparator.<Ref>comparingLong(
                    ref -> ref.request.getMostSignificantBits())
            .thenComparing(ref -> ref.request.getLeastSignificantBits(), Long::compareUnsigned)
            .thenComparingInt(Ref::part);

    public static @Nullable Ref parse(String text) {
        Matcher ref = FORM.matcher(text);
        return ref.matches()
                ? new Ref(UUID.fromString(ref.group(1)), ref.group(2) == null ? WHOLE : Integer.parseInt(ref.group(2)))
                : null;
    }

    /** Lies between the events of that epoch millisecond and those of the one before. */
    public static Ref before(long millis) {
        return new Ref(new UUID(Math.max(0, millis) << 16, 0), WHOLE);
    }

    public long receivedAt() {
        return RequestIds.timeOf(request);
    }

    @Override
    public int compareTo(Ref other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return part == WHOLE ? request.toString() : request + "." + part;
    }
}
