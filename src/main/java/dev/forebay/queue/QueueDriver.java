package dev.forebay.queue;

import dev.forebay.base.InvalidField;
import dev.forebay.job.JobOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How one entry under {@code queues} works, given its type and that type's settings. Equal settings make equal drivers. */
public interface QueueDriver {
    ReleaseConfig release();

    /** What to name as lacking support for the job option, such as "a stream"; null if the option is supported. */
    @Nullable
    String refusalOf(String option);

    default boolean supports(String option) {
        return option.equals("jobId") || refusalOf(option) == null;
    }

    /** Throws {@link InvalidField} for an option that means nothing to this queue. */
    default void check(JobOptions options) {
        for (String name : options.names()) {
            if (!supports(name)) {
                throw new InvalidField(name, "is not supported by " + refusalOf(name));
            }
        }
        if (options.priority() > maxPriority()) {
            throw new InvalidField("priority", "must be a whole number from 0 to " + maxPriority());
        }
    }

    default int maxPriority() {
        return Integer.MAX_VALUE;
    }

    /** The most jobs that may be ready in Redis, while the rest wait in the outbox; 0 for any number. */
    default long waitingLimit() {
        return release().maxWaiting();
    }

    /** What comes before the name in the queue's key, with a colon between them; null for nothing. */
    default @Nullable String prefix() {
        return null;
    }

    /** The name of the queue in Redis whose jobs are moved to this one; null for none. */
    default @Nullable String inbox() {
        return null;
    }

    /** The name in Redis, given the entry's {@code name}; null if it is the queue's own. */
    default @Nullable String redisName(@Nullable String name) {
        return name;
    }

    /** What Forebay's own keys for the queue are named after. It must be in the same slot as the queue's key. */
    default String slotKey(String redisKey) {
        return redisKey;
    }

    /** Whether any further keys that the settings name are in the slot of the queue's key. */
    default boolean sharesOneSlot() {
        return true;
    }

    /** What is valid but risky about the entry. */
    default List<String> warnings(QueueConfig queue) {
        return List.of();
    }
}
