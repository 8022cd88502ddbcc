package dev.forebay.job;

import dev.forebay.base.Labelled;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of the jobs in one state, without their data.
 *
 * @param next where to go on, or null at the end
 */
public record JobPage(List<Entry> jobs, @Nullable String next) {
    public static final JobPage EMPTY = new JobPage(List.of(), null);

    /** What can be listed. Jobs of the first two may be in either store. */
    public enum State implements Labelled {
        WAITING,
        DELAYED,
        ACTIVE,
        COMPLETED,
        FAILED,
        PARKED,
        EXPIRED
    }

    /** The reason is why it is in the outbox, or why it failed. */
    public record Entry(
            String id,
            String name,
            long priority,
            String group,
            long timestamp,
            boolean inOutbox,
            @Nullable String reason) {}
}
