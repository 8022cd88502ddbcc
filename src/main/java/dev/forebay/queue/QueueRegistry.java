package dev.forebay.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The queues that are in force, which a reload replaces. Safe on any thread.
 *
 * <p>A {@link Queue} is a snapshot. Work that has found one finishes with its settings and its destination, as if it
 * ran on a gateway that had not reloaded yet. So whatever lives long keeps a queue's name, and looks it up each time.
 */
public final class QueueRegistry {
    private final List<Consumer<Queues>> listeners = new ArrayList<>();
    private volatile Queues current;

    public QueueRegistry(Queues initial) {
        this.current = initial;
    }

    public Queues current() {
        return current;
    }

    public @Nullable Queue find(String name) {
        return current.find(name);
    }

    /** Calls the listener now, and on the reloading thread before each replacement takes effect. */
    public synchronized void follow(Consumer<Queues> listener) {
        listeners.add(listener);
        listener.accept(current);
    }

    public synchronized void replace(Queues queues) {
        listeners.forEach(listener -> listener.accept(queues));
        current = queues;
    }
}
