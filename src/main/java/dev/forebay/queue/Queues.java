package dev.forebay.queue;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Texts;
import dev.forebay.config.store.HashTag;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.config.yaml.Glob;
import dev.forebay.config.yaml.Setting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the queue that a name stands for: its own entry, or else the longest pattern that matches. */
public final class Queues {
    private static final int MAX_NAME_LENGTH = 200;
    public static final String NAME_RULE =
            "must be a name of up to " + MAX_NAME_LENGTH + " characters, without ':' or control characters";

    private final List<QueueConfig> entries;
    private final Map<String, Queue> named = new LinkedHashMap<>();
    private final List<QueueConfig> patterns;
    private final long longestRedisTimeout;

    private Queues(List<QueueConfig> entries) {
        this.entries = List.copyOf(entries);
        this.longestRedisTimeout = entries.stream()
                .mapToLong(entry -> entry.redis().timeout().toMillis())
                .max()
                .orElse(0);
        this.patterns = entries.stream()
                .filter(QueueConfig::isPattern)
                .sorted(Comparator.comparingInt(entry -> -entry.label().length()))
                .toList();
        entries.stream()
                .filter(entry -> !entry.isPattern())
                .forEach(entry -> named.put(entry.label(), new Queue(entry.label(), entry)));
    }

    public static Queues read(Setting at, RedisConfig sharedRedis, List<QueueType> types) {
        List<QueueConfig> entries = new ArrayList<>();
        at.entries().forEach((label, entry) -> {
            if (!isName(label.replace('*', '_'))) {
                entry.reject(NAME_RULE);
            }
            entries.add(QueueConfig.read(label, entry, sharedRedis, types));
        });
        if (entries.isEmpty()) {
            at.reject("must list at least one queue, such as `payments: {}`");
        }
        Queues queues = new Queues(entries);
        at.entries().forEach((label, entry) -> {
            Queue queue = queues.named.get(label);
            if (queue != null && queue.inboxKey() != null) {
                queues.checkInbox(queue, entry.get("inbox"));
            }
        });
        return queues;
    }

    private void checkInbox(Queue queue, Setting at) {
        String key = requireNonNull(queue.inboxKey());
        for (Queue other : named.values()) {
            boolean isBeside = other.serverAddress().equals(queue.serverAddress());
            if (isBeside && key.equals(other.redisKey())) {
                at.reject("is the queue " + other.name() + "; an inbox is a name that only producers use");
            } else if (isBeside && key.equals(other.inboxKey()) && !other.equals(queue)) {
                at.reject("is the inbox of " + other.name() + " too");
            }
        }
        if (queue.config().redis().mode() == RedisConfig.Mode.CLUSTER
                && !Objects.equals(HashTag.of(key), HashTag.of(queue.slotKey()))) {
            at.reject("needs its queue's hash tag in a cluster, since a job moves atomically only within one slot");
        }
    }

    public @Nullable Queue find(String name) {
        Queue queue = named.get(name);
        if (queue != null || !isName(name)) {
            return queue;
        }
        for (QueueConfig pattern : patterns) {
            if (Glob.matches(pattern.label(), name)) {
                Queue matched = new Queue(name, pattern);
                // A name can spoil its pattern's hash tag, and its jobs could then never be replayed.
                return matched.fitsOneSlot() ? matched : null;
            }
        }
        return null;
    }

    public List<QueueConfig> entries() {
        return entries;
    }

    /** In milliseconds. */
    public long longestRedisTimeout() {
        return longestRedisTimeout;
    }

    /** The queues that have an entry of their own. */
    public List<Queue> named() {
        return List.copyOf(named.values());
    }

    /** The queues that have an entry of their own, and those of these names that a pattern still matches. */
    public Stream<Queue> namedAnd(Set<String> names) {
        return Stream.concat(named.values().stream(), names.stream().flatMap(name -> Stream.ofNullable(find(name))));
    }

    public static boolean isName(String name) {
        return Texts.flaw(name, MAX_NAME_LENGTH) == null
                && name.chars().noneMatch(c -> c == ':' || c == '*' || Character.isISOControl(c));
    }
}
