package dev.forebay.intake;

import static java.util.Objects.requireNonNull;

import dev.forebay.config.store.PostgresConfig;
import dev.forebay.outbox.Outbox;
import dev.forebay.queue.Queue;
import dev.forebay.redis.RedisLinks;
import dev.forebay.services.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import org.jspecify.annotations.Nullable;

/** What a gateway's event loops share, and the maker of each one's {@link Intake}. */
public final class Intakes {
    private static final int CONNECTIONS_PER_LOOP = 8;

    final Services services;
    final long insertTimeout;
    final OutboxHealth outboxHealth;
    final Backlogs backlogs;
    final QueueFaults queueFaults = new QueueFaults();
    final Runnable onDeferred;

    private final OutboxGauges gauges;
    private volatile @Nullable OutboxWatcher watcher;

    /** Calls {@code onDeferred}, on any thread, when new rows await replay. */
    public Intakes(Services services, PostgresConfig postgres, Runnable onDeferred) {
        this.services = services;
        this.insertTimeout = postgres.timeout().toMillis();
        this.onDeferred = onDeferred;
        this.outboxHealth = new OutboxHealth(postgres.url().address(), services.clock());
        this.backlogs =
                new Backlogs(services.clock(), () -> requireNonNull(watcher).hurry());
        this.gauges = new OutboxGauges(services.queues(), services.metrics(), services.clock());
        services.metrics().flag("forebay.postgres.up", "1 while the outbox takes writes", outboxHealth::isUp);
    }

    /**
     * Watches the outbox from the calling event loop, and completes once its state is known. Which backlogs are this
     * gateway's is clear only once each Redis is {@code identified}.
     */
    public Future<Void> watch(Vertx vertx, Future<Void> identified) {
        // A test write that is slow must not hold up the readings.
        Outbox outbox = services.destinations().connect(vertx, "watcher", 2);
        OutboxWatcher started = new OutboxWatcher(vertx, outbox, this, identified);
        watcher = started;
        return started.loop.run();
    }

    /** Completes once the backlogs of the queues that are now in force are known. */
    public Future<Void> readBacklogs() {
        return requireNonNull(watcher).readNow();
    }

    /**
     * Makes a commit unless one has lately shown that the outbox takes writes, since reading it shows no such thing.
     * Gives false if that is still under way after a second. It is for the event loop that watches.
     */
    public Future<Boolean> testOutbox() {
        OutboxWatcher current = watcher;
        return current == null ? Future.succeededFuture(true) : current.test();
    }

    /** False only if the outbox had no split at its last reading. */
    public boolean mayHaveSplits() {
        OutboxWatcher current = watcher;
        return current == null || current.mayHaveSplits();
    }

    /** For the calling event loop, with connections of its own. */
    public Intake open(Vertx vertx) {
        Outbox outbox = services.destinations().connect(vertx, "intake", CONNECTIONS_PER_LOOP);
        outbox.link().stayConnected();
        return new LoopIntake(vertx, this, new RedisLinks(vertx, services.redis()), outbox.writer());
    }

    /** Whether either store takes writes. */
    public boolean isReady() {
        return outboxHealth.isUp()
                || services.redis().all().stream()
                        .anyMatch(node -> node.fault() == null && !node.memory().isSpilling());
    }

    /** Keeps the connections that are about to be closed from being reported as faults. */
    public void close() {
        outboxHealth.stopReporting();
    }

    /** The longest that a job waits for the two stores together. Its queue's own timeout may predate a reload. */
    long storeTimeout(Queue queue) {
        long longest = services.queues().current().longestRedisTimeout();
        return Math.max(longest, queue.config().redis().timeout().toMillis()) + insertTimeout;
    }

    long now() {
        return services.clock().monotonicMillis();
    }

    public @Nullable String outboxFault() {
        return outboxHealth.fault();
    }

    public OutboxGauges gauges() {
        return gauges;
    }
}
