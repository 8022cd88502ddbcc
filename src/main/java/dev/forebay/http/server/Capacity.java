package dev.forebay.http.server;

import dev.forebay.base.Deadline;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.yaml.Rate;
import dev.forebay.http.problem.Problem;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What all event loops of the public port may hold together, and whether it is stopping. */
public final class Capacity {
    /** A reload keeps what a source has used up, unless it changes the rate. */
    private record Allowance(String source, @Nullable Rate rate) {}

    private final ServerConfig config;
    private final AtomicLong bufferedBytes = new AtomicLong();
    private final AtomicInteger connections = new AtomicInteger();
    private final Map<Allowance, RateLimiter> rateLimiters = new ConcurrentHashMap<>();
    private volatile boolean stopping;

    public Capacity(ServerConfig config) {
        this.config = config;
    }

    boolean tryReserve(long bytes) {
        if (bufferedBytes.addAndGet(bytes) > config.maxBufferedBytes()) {
            release(bytes);
            return false;
        }
        return true;
    }

    void release(long bytes) {
        bufferedBytes.addAndGet(-bytes);
    }

    /** Counts a new connection, and returns by how many the limit is now exceeded: 0 or less while there is room. */
    int connectionOpened() {
        return connections.incrementAndGet() - config.maxConnections();
    }

    void connectionClosed() {
        connections.decrementAndGet();
    }

    /** Counts one of a source's requests. Throws a {@link Problem} beyond its rate. */
    public void admit(SourceConfig source) {
        Rate rate = source.limits().rateLimit();
        if (rate != null) {
            long now = Deadline.now();
            rateLimiters
                    .computeIfAbsent(new Allowance(source.name(), rate), first -> new RateLimiter(rate, now))
                    .admit(now);
        }
    }

    public void keepAllowancesOf(Collection<SourceConfig> sources) {
        rateLimiters
                .keySet()
                .retainAll(sources.stream()
                        .map(source ->
                                new Allowance(source.name(), source.limits().rateLimit()))
                        .collect(Collectors.toSet()));
    }

    public long bufferedBytes() {
        return bufferedBytes.get();
    }

    public int connections() {
        return connections.get();
    }

    public void beginStopping() {
        stopping = true;
    }

    boolean isStopping() {
        return stopping;
    }
}
