package dev.forebay.queue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.base.Labelled;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.config.yaml.JsonValues;
import dev.forebay.config.yaml.Setting;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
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
        QueueType type,
        QueueDriver driver,
        @Nullable String redisName,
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
        @Nullable PushConfig push) {

    public enum OutboxMode implements Labelled {
        FALLBACK,
        ALWAYS,
        NEVER;

        static OutboxMode read(Setting entry) {
            return entry.get("outbox").choice(OutboxMode.class, FALLBACK);
        }
    }

    private static final Set<String> DURABLE_SETTINGS =
            Set.of("outbox", "maxBacklog", "keepParked", "keepExpired", "wait");

    private static final Duration REAL_TIME = Duration.ofMinutes(1);

    /** Time for a job that is woken to reach Redis before its {@code maxAge}. */
    private static final long WAKING_MILLIS = 5000;

    static QueueConfig read(String label, Setting at, RedisConfig sharedRedis, List<QueueType> types) {
        QueueType type = at.get("type").choice(types, types.get(0));
        String name = at.get("name").optionalText();
        if (name != null && label.contains("*")) {
            at.get("name").reject("cannot be set for a pattern: each matching queue keeps its own name");
        }
        rejectSettingsOfOthers(at, type, types);
        QueueDriver driver = type.reader().apply(at);
        if (driver.inbox() != null && label.contains("*")) {
            at.get("inbox").reject("cannot be set for a pattern, whose queues would share it");
        }
        QueueConfig queue = new QueueConfig(
                label,
                type,
                driver,
                driver.redisName(name),
                OutboxMode.read(at),
                readOptions(at.get("defaults"), driver::check),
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
                type.settings().contains("push") ? PushConfig.read(at.get("push"), label, type) : null);
        if (!new Queue(label, queue).fitsOneSlot()) {
            at.reject("needs a hash tag in a cluster, so that its keys share a slot: " + queue.hashTagAdvice());
        }
        return queue;
    }

    private static void rejectSettingsOfOthers(Setting at, QueueType own, List<QueueType> types) {
        Set<String> foreign = new TreeSet<>(own.has(Feature.DURABLE) ? Set.of() : DURABLE_SETTINGS);
        types.forEach(type -> foreign.addAll(type.settings()));
        foreign.removeAll(own.settings());
        for (String key : foreign) {
            String advice = key.equals("prefix") ? "; give the whole key or channel as the name" : "";
            if (at.get(key).isPresent()) {
                at.get(key).reject("means nothing for a queue of type " + own.label() + advice);
            }
        }
    }

    private static @Nullable Duration readRetention(Setting at, @Nullable Duration fallback) {
        if (!at.isPresent()) {
            return fallback;
        }
        at.requireAmountOr("forever", "a duration such as 30d");
        return at.is("forever")
                ? null
                : at.duration(Duration.ofDays(30), Duration.ofSeconds(1), Duration.ofDays(36_500));
    }

    private String hashTagAdvice() {
        if (driver.prefix() != null) {
            return "set prefix: \"{" + label.replaceAll("[*{}]", "") + "}\", here and in its workers";
        }
        return isPattern() ? "put braces in the pattern" : "set name: \"{" + label + "}\"";
    }

    /** Options that many jobs will share. */
    public static JobOptions readOptions(Setting at, Consumer<JobOptions> check) {

        ObjectNode accepted = Json.object();
        // One at a time, so that every faulty option is reported.
        at.entries().forEach((name, value) -> {
            try {
                ObjectNode option = Json.object().set(name, JsonValues.ofJobOption(value));
                JobOptions parsed = JobOptions.parse(option);
                check.accept(parsed);
                if (parsed.jobId() != null) {
                    throw new InvalidField(name, "cannot be shared: every job after the first would be a duplicate");
                }
                if (name.equals("timestamp")) {
                    throw new InvalidField(name, "cannot be shared: it is the time of one job");
                }
                accepted.setAll(option);
                if (name.equals("backoff")) {
                    warnOfOwnBackoff(value, option.get(name));
                }
            } catch (InvalidField invalid) {
                String field = invalid.field();
                value.rejectPart(field.substring(Math.min(name.length(), field.length())), invalid.flaw());
            }
        });
        return accepted.isEmpty() ? JobOptions.NONE : JobOptions.parse(accepted);
    }

    /** BullMQ leaves both to the worker's own strategy, but in a file they are more likely misspelt. */
    private static void warnOfOwnBackoff(Setting at, JsonNode backoff) {
        String type = backoff.path("type").asText("fixed");
        if (!type.matches("fixed|exponential|custom.*")) {
            at.warn("has a type that is neither fixed nor exponential, so each worker needs a backoffStrategy for it");
        } else if (!type.startsWith("custom")
                && backoff.propertyStream().anyMatch(field -> !field.getKey().matches("type|delay|jitter"))) {
            at.warn("has a key that BullMQ ignores; its keys are type, delay and jitter");
        }
    }

    /** For a queue that Forebay reads beside this one, on the same Redis. */
    public QueueConfig beside(String role, QueueType ownType, QueueDriver ownDriver) {
        return new QueueConfig(
                label + " " + role,
                ownType,
                ownDriver,
                null,
                OutboxMode.NEVER,
                JobOptions.NONE,
                null,
                maxJobSize,
                maxBacklog,
                null,
                null,
                idempotencyWindow,
                redis,
                null,
                null);
    }

    /** Those of the options that mean something to this queue. */
    public JobOptions applicable(JobOptions options) {
        return options.only(driver::supports);
    }

    public ReleaseConfig release() {
        return driver.release();
    }

    /** A scheduled row enters Redis once no more than this is left of its delay; null for at once. */
    public @Nullable Duration wakingHorizon() {
        // Such a type has no place for a delayed job, whatever its settings have become since the row was stored.
        return type.has(Feature.DELAYS) ? release().holdDelaysOver() : Duration.ZERO;
    }

    /** Whether the job is to wait out its delay in the outbox. */
    public boolean holdsBack(Job job) {
        return !release().offersDelaysToRedis() && canWaitOutDelay(job);
    }

    /** Whether it is to do so once it is in the outbox for another reason, as Redis may have no place for it. */
    public boolean holdsBackOnceDeferred(Job job) {
        return release().offersDelaysToRedis() && canWaitOutDelay(job);
    }

    private boolean canWaitOutDelay(Job job) {
        Duration horizon = release().holdDelaysOver();
        if (horizon == null || job.dueAt() - job.arrivedAt() <= horizon.toMillis()) {
            return false;
        }
        // Deduplication acts on the delayed job, and maxAge does not count the wait inside Redis.
        return !type.has(Feature.DELAYS)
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
        long own = maxAge == null ? Long.MAX_VALUE : job.eventAt() + maxAge.toMillis();
        long ofChildren = job.options().maxAgeOfChildren();
        return ofChildren == 0 ? own : Math.min(own, job.eventAt() + ofChildren);
    }
}
