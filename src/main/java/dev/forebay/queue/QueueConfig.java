package dev.forebay.queue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.base.Labelled;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.config.yaml.Setting;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code queues}.
 *
 * @param label the entry's name or pattern, which also labels its metrics
 * @param redisName the name in Redis, where it is not the queue's own
 * @param keepParked null for ever, as is {@code keepExpired}
 * @param redis its own, or else the shared one
 * @param waitFor null if the primary's word is enough
 */
public record QueueConfig(
        String label,
        Type type,
        @Nullable String redisName,
        String prefix,
        OutboxMode outbox,
        JobOptions defaults,
        @Nullable Duration maxAge,
        long maxJobSize,
        long maxBacklog,
        @Nullable Duration keepParked,
        @Nullable Duration keepExpired,
        Duration idempotencyWindow,
        RedisConfig redis,
        @Nullable WaitConfig waitFor,
        ReleaseConfig release,
        StreamConfig stream,
        RedisqConfig redisq) {

    public enum Type implements Labelled {
        BULLMQ,
        STREAM,
        REDISQ,
        PUBSUB
    }

    public enum OutboxMode implements Labelled {
        FALLBACK,
        ALWAYS,
        NEVER
    }

    public static final int BULLMQ_MAX_PRIORITY = 2_097_151;

    private static final Duration REAL_TIME = Duration.ofMinutes(1);

    /** Time for a job that is woken to reach Redis before its {@code maxAge}. */
    private static final long WAKING_MILLIS = 5000;

    static QueueConfig read(String label, Setting at, RedisConfig sharedRedis) {
        Type type = at.get("type").choice(Type.class, Type.BULLMQ);
        String name = at.get("name").optionalText();
        if (name != null && label.contains("*")) {
            at.get("name").reject("cannot be set for a pattern: each matching queue keeps its own name");
        } else if (name != null && type == Type.BULLMQ && name.contains(":")) {
            at.get("name").reject("must not contain ':', which BullMQ refuses");
        }
        if (type == Type.REDISQ && label.contains("*")) {
            at.get("type").reject("cannot be redisq for a pattern, since its queues would share their keys");
        }
        if (type != Type.BULLMQ && at.get("prefix").isPresent()) {
            at.get("prefix").reject("is for bullmq queues; give the whole key or channel as the name");
        }
        keepFor(
                at,
                type,
                Set.of(Type.BULLMQ, Type.STREAM, Type.REDISQ),
                "outbox",
                "maxBacklog",
                "keepParked",
                "keepExpired",
                "wait");
        keepFor(at, type, Set.of(Type.BULLMQ), "aging", "groups");
        keepFor(at, type, Set.of(Type.BULLMQ, Type.REDISQ), "maxWaiting", "holdDelaysOver");
        keepFor(at, type, Set.of(Type.STREAM), "retention", "consume");
        keepFor(at, type, Set.of(Type.REDISQ), "keys", "layout", "prioritiesType", "streamMaxLen");
        OutboxMode outbox = at.get("outbox").choice(OutboxMode.class, OutboxMode.FALLBACK);
        RedisqConfig redisq = RedisqConfig.read(at);
        ReleaseConfig release = ReleaseConfig.read(at, type, outbox != OutboxMode.NEVER, redisq);
        QueueConfig queue = new QueueConfig(
                label,
                type,
                type == Type.REDISQ ? redisq.streamKey() : name,
                at.get("prefix").text("bull"),
                outbox,
                readOptions(at.get("defaults"), new OptionSupport(type, release, redisq)::check),
                at.get("maxAge").isPresent()
                        ? at.get("maxAge").duration(REAL_TIME, Duration.ofMillis(1), Duration.ofDays(36_500))
                        : null,
                at.get("maxJobSize").size(Long.MAX_VALUE, Long.MAX_VALUE),
                at.get("maxBacklog").number(Long.MAX_VALUE, 1, Long.MAX_VALUE),
                readRetention(at.get("keepParked"), null),
                readRetention(at.get("keepExpired"), Duration.ofDays(30)),
                at.get("idempotencyWindow").duration(Duration.ofDays(1), Duration.ofMillis(1), Duration.ofDays(3650)),
                sharedRedis.readOwn(at.get("redis")),
                WaitConfig.read(at.get("wait")),
                release,
                StreamConfig.read(at.get("retention"), at.get("consume")),
                redisq);
        if (!new Queue(label, queue).fitsOneSlot()) {
            at.reject("needs a hash tag in a cluster, so that its keys share a slot: " + queue.hashTagAdvice());
        }
        return queue;
    }

    private static void keepFor(Setting queue, Type type, Set<Type> types, String... keys) {
        for (String key : keys) {
            if (queue.get(key).isPresent() && !types.contains(type)) {
                queue.get(key).reject("means nothing for a queue of type " + type.label());
            }
        }
    }

    private static @Nullable Duration readRetention(Setting at, @Nullable Duration fallback) {
        if (!at.isPresent()) {
            return fallback;
        }
        return "forever".equals(at.optionalText())
                ? null
                : at.duration(Duration.ofDays(30), Duration.ofSeconds(1), Duration.ofDays(36_500));
    }

    private String hashTagAdvice() {
        if (type == Type.BULLMQ) {
            return "set prefix: \"{" + label.replaceAll("[*{}]", "") + "}\", here and in its workers";
        }
        return isPattern() ? "put braces in the pattern" : "set name: \"{" + label + "}\"";
    }

    /** Options that many jobs will share. */
    public static JobOptions readOptions(Setting at, Consumer<JobOptions> check) {
        if (!at.isPresent()) {
            return JobOptions.NONE;
        }
        ObjectNode accepted = Json.object();
        // One at a time, so that every faulty option is reported.
        at.entries().forEach((name, value) -> {
            try {
                ObjectNode option = Json.object().set(name, value.json());
                JobOptions parsed = JobOptions.parse(option);
                check.accept(parsed);
                if (parsed.jobId() != null) {
                    throw new InvalidField(name, "cannot be shared: every job after the first would be a duplicate");
                }
                if (name.equals("timestamp")) {
                    throw new InvalidField(name, "cannot be shared: it is the time of one job");
                }
                accepted.setAll(option);
            } catch (InvalidField invalid) {
                value.rejectPart(
                        invalid.field()
                                .substring(
                                        Math.min(name.length(), invalid.field().length())),
                        invalid.flaw());
            }
        });
        return JobOptions.parse(accepted);
    }

    /** Throws {@link InvalidField} for an option that means nothing to this queue. */
    public void check(JobOptions options) {
        new OptionSupport(type, release, redisq).check(options);
    }

    /** Those of the options that mean something to this queue. */
    public JobOptions applicable(JobOptions options) {
        return options.only(new OptionSupport(type, release, redisq)::covers);
    }

    /** The most jobs that Redis may hold ready, while the rest wait in the outbox; 0 for any number. */
    public long window() {
        return type == Type.STREAM ? stream.maxLength() : release.maxWaiting();
    }

    /** Whether the job is to wait out its delay in the outbox. */
    public boolean holdsBack(Job job) {
        return !release.offersDelaysToRedis() && canWaitOutDelay(job);
    }

    /** Whether it is to do so once it is in the outbox for another reason, as Redis may have no place for it. */
    public boolean holdsBackOnceDeferred(Job job) {
        return release.offersDelaysToRedis() && canWaitOutDelay(job);
    }

    private boolean canWaitOutDelay(Job job) {
        Duration horizon = release.holdDelaysOver();
        if (horizon == null || job.dueAt() - job.arrivedAt() <= horizon.toMillis()) {
            return false;
        }
        // Deduplication acts on the delayed job, and maxAge does not count the wait inside Redis.
        return type == Type.STREAM
                || (!job.options().isDeduplicated()
                        && job.dueAt() - horizon.toMillis() + WAKING_MILLIS < expiryOf(job));
    }

    public boolean isPattern() {
        return label.contains("*");
    }

    /** Waiting in the outbox is no use to such a queue, so it may use Redis's headroom. */
    public boolean isRealTime() {
        return outbox == OutboxMode.NEVER || (maxAge != null && maxAge.compareTo(REAL_TIME) <= 0);
    }

    /** The epoch millisecond after which the job must not enter Redis. */
    public long expiryOf(Job job) {
        return maxAge == null ? Long.MAX_VALUE : job.eventAt() + maxAge.toMillis();
    }
}
