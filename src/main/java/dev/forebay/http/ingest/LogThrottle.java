package dev.forebay.http.ingest;

import dev.forebay.base.Deadline;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Lets each kind of line into the log once in ten seconds. Safe on any thread. */
final class LogThrottle {
    private static final long QUIET_MILLIS = 10_000;

    private final Map<String, AtomicLong> quietUntil = new ConcurrentHashMap<>();

    /** The kinds must be a fixed few, of which none comes from a request. */
    boolean isDue(String kind) {
        long now = Deadline.now();
        AtomicLong quiet = quietUntil.computeIfAbsent(kind, first -> new AtomicLong(now));
        long until = quiet.get();
        return now >= until && quiet.compareAndSet(until, now + QUIET_MILLIS);
    }
}
