package dev.forebay.redis.topology;

import dev.forebay.job.ConsumerGroup;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** What this gateway does with streams, so that work on them can follow it. Safe on any thread. */
public final class StreamActivity {
    private final Set<String> inUse = ConcurrentHashMap.newKeySet();
    private final Set<String> found = ConcurrentHashMap.newKeySet();
    private final Set<String> stirred = ConcurrentHashMap.newKeySet();
    private final Map<Queue, List<ConsumerGroup>> groups = new ConcurrentHashMap<>();
    private final List<Consumer<Queue>> listeners = new CopyOnWriteArrayList<>();

    /** The names of the streams under a pattern that have been used since they were last found not to exist. */
    public Set<String> inUse() {
        return inUse;
    }

    /** The names of the streams under a pattern that a scan has found, until they turn out to have no groups. */
    public Set<String> found() {
        return found;
    }

    /** The consumer groups of each stream that has any, as its upkeep last measured them. */
    public Map<Queue, List<ConsumerGroup>> groups() {
        return groups;
    }

    public void used(Queue queue) {
        if (queue.has(Feature.CONSUMER_GROUPS) && queue.config().isPattern()) {
            inUse.add(queue.name());
        }
    }

    /** Says that the stream's events or groups change. */
    public void stirred(Queue stream) {
        stirred.add(stream.name());
    }

    /** Gives the names of the streams that have been stirred since this was last asked. */
    public List<String> takeStirred() {
        List<String> taken = List.copyOf(stirred);
        taken.forEach(stirred::remove);
        return taken;
    }

    /** Says that Redis has answered a write to a queue of any type. */
    public void written(Queue queue) {
        if (queue.has(Feature.CONSUMER_GROUPS)) {
            stirred(queue);
            listeners.forEach(listener -> listener.accept(queue));
        }
    }

    /** The listener is called on the writer's thread. */
    public void onWrite(Consumer<Queue> listener) {
        listeners.add(listener);
    }
}
