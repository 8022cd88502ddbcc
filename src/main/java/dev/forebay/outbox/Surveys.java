package dev.forebay.outbox;

import io.vertx.core.Future;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Deals with many backlogs in one call, so that those which wait need none of their own. A key is a {@link Backlog#key}. */
public interface Surveys {
    /** How many of a backlog's first rows are searched for those that can expire. */
    int ROWS_SEARCHED = 5000;

    /**
     * The housekeeping that a backlog needs.
     *
     * @param isUnsettled whether it has rows in doubt or an open batch
     * @param firstEvent the earliest, on Redis's clock, among the rows that {@link ReplayLog#expire} could expire
     */
    record Chores(boolean isUnsettled, @Nullable Instant firstEvent) {}

    /** How long another gateway keeps its lock at least, and how long no group may release a row. A change can end either. */
    record Delays(long lockedMillis, long limitedMillis) {}

    /** Only the backlogs that have an assumed skew get a {@code firstEvent}. */
    Future<Map<String, Chores>> chores(List<String> keys, Map<String, Long> assumedSkews);

    Future<Map<String, Delays>> delays(List<String> keys);

    /**
     * Tells every gateway that the rows of all this witness's backlogs still wait by policy, and not for a fault. A
     * backlog has one witness at most. Some of the changes may not be made, which the feeds then show.
     */
    Future<Void> vouch(String witness, List<String> added, List<String> withdrawn);

    /** Counts pending rows as {@link DeferredJobs#count} does. A backlog without any is left out. */
    Future<Map<String, SortedMap<Integer, Long>>> priorities(List<String> keys);
}
