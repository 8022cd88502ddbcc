package dev.forebay.intake;

/** A count as it was a few seconds ago, to tell a backlog that shrinks from one that only wavers. */
public record Trend(long earlier, long later, long laterAt, long fellAt) {
    private static final long STEP_MILLIS = 5000;

    static Trend from(long count, long now) {
        return new Trend(count, count, now, now);
    }

    /** Takes a change of the count. */
    Trend after(long before, long count, long now) {
        long fell = count < before ? now : fellAt;
        if (now - laterAt < STEP_MILLIS) {
            return new Trend(earlier, later, laterAt, fell);
        }
        // A count that has stood still for a whole step has no use for what it was before.
        return new Trend(now - laterAt < 2 * STEP_MILLIS ? later : before, before, now, fell);
    }

    boolean isFalling(long count, long now) {
        return count < earlier && now - fellAt < STEP_MILLIS;
    }
}
