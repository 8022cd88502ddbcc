package dev.forebay.queue;

import dev.forebay.base.InvalidField;
import dev.forebay.job.JobOptions;
import org.jspecify.annotations.Nullable;

/** Which job options mean something to one queue. */
record OptionSupport(QueueConfig.Type type, ReleaseConfig release, RedisqConfig redisq) {

    boolean covers(String option) {
        return refusalOf(option) == null;
    }

    /** Throws {@link InvalidField}. */
    void check(JobOptions options) {
        for (String name : options.names()) {
            String refusal = refusalOf(name);
            if (refusal != null) {
                throw new InvalidField(name, "is not supported by " + refusal);
            }
        }
        if (type == QueueConfig.Type.BULLMQ && options.priority() > QueueConfig.BULLMQ_MAX_PRIORITY) {
            throw new InvalidField("priority", "must be a whole number from 0 to " + QueueConfig.BULLMQ_MAX_PRIORITY);
        }
    }

    private @Nullable String refusalOf(String option) {
        if (option.equals("jobId")) {
            return null;
        }
        return switch (type) {
            case BULLMQ -> option.equals("group") && release.groups() == null ? "a queue without `groups`" : null;
            case STREAM ->
                switch (option) {
                    case "priority" -> null;
                    case "delay" -> release.holdDelaysOver() == null ? "a stream with outbox: never" : null;
                    default -> "a stream";
                };
            case REDISQ ->
                switch (option) {
                    case "delay" -> null;
                    case "priority" -> redisq.layout() == RedisqConfig.Layout.PLAIN ? "RedisQ's plain layout" : null;
                    default -> "RedisQ";
                };
            case PUBSUB -> "pub/sub";
        };
    }
}
