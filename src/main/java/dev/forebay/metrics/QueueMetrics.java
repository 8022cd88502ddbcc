package dev.forebay.metrics;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.forebay.base.Labelled;
import dev.forebay.job.Outcome;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import dev.forebay.queue.Feature;
import dev.forebay.queue.QueueType;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The instruments of one entry under {@code queues}. All queues that match a pattern share them. */
public final class QueueMetrics {
    /** How a row left the backlog. */
    public enum Drained implements Labelled {
        REQUEUED,
        DUPLICATE,
        EXPIRED,
        PARKED
    }

    /** What has happened to an event of a stream. */
    public enum StreamEvent implements Labelled {
        ADDED,
        CANCELLED,
        PROCESSED,
        RETRIED,
        FAILED,
        DEAD_LETTERED,
        RECLAIMED
    }

    private static final List<Reason> SPILL_REASONS = List.of(
            Reason.REDIS_OOM,
            Reason.REDIS_MEMORY_HIGH,
            Reason.REDIS_TIMEOUT,
            Reason.REDIS_UNAVAILABLE,
            Reason.BACKLOG,
            Reason.OUTBOX_ALWAYS,
            Reason.QUEUE_FULL,
            Reason.SCHEDULED,
            Reason.RATE_LIMITED,
            Reason.GROUPED);

    private static final List<Status> OF_DURABLE_QUEUES =
            List.of(Status.ENQUEUED, Status.DEFERRED, Status.DUPLICATE, Status.EXPIRED, Status.PARKED, Status.FAILED);
    private static final List<Status> OF_CHANNELS = List.of(Status.PUBLISHED, Status.DUPLICATE, Status.DROPPED);

    private final MeterRegistry registry;
    private final String label;
    private final Map<Status, Counter> jobs;
    private final Map<Reason, Counter> spills;
    private final Map<Drained, Counter> drained;
    private final Map<StreamEvent, Counter> streamEvents;
    private final Timer replayAge;
    private final ReplayStates replays;
    private final Incidents incidents;

    QueueMetrics(MeterRegistry registry, String label, QueueType type, ReplayStates replays, Incidents incidents) {
        this.registry = registry;
        this.label = label;
        this.replays = replays;
        this.incidents = incidents;
        List<StreamEvent> events = type.has(Feature.CONSUMER_GROUPS) ? List.of(StreamEvent.values()) : List.of();
        List<Status> statuses = type.has(Feature.DURABLE) ? OF_DURABLE_QUEUES : OF_CHANNELS;
        streamEvents =
                counters("forebay.stream.events", "Events of a stream, by what has happened to them", "event", events);
        jobs = counters("forebay.jobs", "Jobs by outcome", "status", statuses);
        spills = counters("forebay.spills", "Jobs deferred to the outbox", "reason", SPILL_REASONS);
        drained = counters("forebay.outbox.drained", "Rows that left the backlog", "result", List.of(Drained.values()));
        replayAge = Timer.builder("forebay.outbox.replay.age")
                .description("How long replayed jobs sat in the outbox")
                .tag("queue", label)
                .serviceLevelObjectives(Metrics.millis(
                        100, 1000, 5000, 15_000, 60_000, 300_000, 900_000, 3_600_000, 21_600_000, 86_400_000))
                .register(registry);
    }

    public void answered(Outcome outcome) {
        requireNonNull(jobs.get(outcome.status())).increment();
        if (outcome.status() == Status.DEFERRED) {
            requireNonNull(spills.get(outcome.reason())).increment();
        }
        if (outcome.status() == Status.DEFERRED || outcome.status() == Status.ENQUEUED) {
            count(StreamEvent.ADDED, 1);
        }
    }

    /** Does nothing for another type of queue. */
    public void count(StreamEvent event, long times) {
        Counter counter = streamEvents.get(event);
        if (counter != null) {
            counter.increment((double) times);
        }
    }

    public ReplayStates replays() {
        return replays;
    }

    /** For a job that no store has taken. The {@code obstacle} is what kept it from Redis, if that is known. */
    public void lost(String queue, Outcome outcome, @Nullable Reason obstacle) {
        Incidents.Kind kind =
                outcome.status() == Status.FAILED ? Incidents.Kind.JOBS_REFUSED : Incidents.Kind.MESSAGES_DROPPED;
        String cause = requireNonNull(outcome.reason()).label();
        incidents.note(kind, cause, Subject.queue(queue), obstacle == null ? "" : obstacle.label(), 1);
    }

    public void drained(Drained result, int rows) {
        requireNonNull(drained.get(result)).increment(rows);
    }

    public void replayedAfter(long millis) {
        replayAge.record(Math.max(0, millis), MILLISECONDS);
    }

    private <E extends Labelled> Map<E, Counter> counters(String name, String description, String tag, List<E> values) {
        Map<E, Counter> counters = new HashMap<>();
        for (E value : values) {
            Counter.Builder counter = Counter.builder(name).description(description);
            counters.put(value, counter.tags("queue", label, tag, value.label()).register(registry));
        }
        return counters;
    }
}
