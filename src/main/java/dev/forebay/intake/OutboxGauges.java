package dev.forebay.intake;

import dev.forebay.base.Clock;
import dev.forebay.metrics.Metrics;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxCounts;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.QueueRegistry;
import io.micrometer.core.instrument.Meter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The latest reading of the outbox, by the entries under {@code queues}. Safe on any thread. */
public final class OutboxGauges {
    /** Rows of queues that this gateway's configuration does not have. */
    private static final String UNKNOWN = "(unknown)";

    /** The drain confirms once a second that only policy holds a queue back. This outlasts a change of its gateway. */
    private static final long HELD_FOR_MILLIS = 5000;

    /** Rows that wait for one cause. */
    public record Waiting(long rows, double oldestAgeSeconds) {
        static final Waiting NONE = new Waiting(0, 0);
    }

    /**
     * One queue's rows. Times are on the monotonic clock, so ages keep rising when no new reading comes.
     *
     * @param stuckSince since when nothing has shown that the pending rows wait by policy
     */
    public record Totals(
            Clock clock,
            long pending,
            long scheduled,
            long parked,
            long expired,
            long oldestSince,
            long stuckSince,
            boolean hasWaitingLimit,
            boolean paused) {
        public static final Totals NONE = new Totals(Clock.SYSTEM, 0, 0, 0, 0, 0, 0, false, false);

        public Waiting forFault() {
            return pending == 0 || isHeld() ? Waiting.NONE : new Waiting(pending, secondsSince(stuckSince));
        }

        public Waiting byPolicy() {
            return pending > 0 && isHeld()
                    ? new Waiting(pending + scheduled, secondsSince(oldestSince))
                    : new Waiting(scheduled, 0);
        }

        private boolean isHeld() {
            return hasWaitingLimit && clock.monotonicMillis() - stuckSince < HELD_FOR_MILLIS;
        }

        private double secondsSince(long time) {
            return Math.max(0, clock.monotonicMillis() - time) / 1000.0;
        }
    }

    private static final Map<String, ToDoubleFunction<Totals>> KEPT_BY_STATE =
            Map.of("parked", Totals::parked, "expired", Totals::expired);
    private static final Map<String, Function<Totals, Waiting>> WAITING_BY_CAUSE =
            Map.of("fault", Totals::forFault, "held", Totals::byPolicy);
    private static final Logger LOG = LoggerFactory.getLogger(OutboxGauges.class);

    private final QueueRegistry queues;
    private final Clock clock;
    private final Set<String> warnedOf = new HashSet<>();
    private volatile Map<String, List<Totals>> byLabel = Map.of();
    private volatile Map<String, Totals> byName = Map.of();
    private volatile Map<String, Backlog> foreign = Map.of();

    OutboxGauges(QueueRegistry queues, Metrics metrics, Clock clock) {
        this.queues = queues;
        this.clock = clock;
        Map<String, List<Meter>> shown = new HashMap<>();
        queues.follow(current -> metrics.showOnly(
                Stream.concat(current.entries().stream().map(QueueConfig::label), Stream.of(UNKNOWN))
                        .collect(Collectors.toSet()),
                shown,
                label -> register(metrics, label)));
    }

    /** The queues that have rows or are paused, under their real names. */
    public Map<String, Totals> byName() {
        return byName;
    }

    /** Those of {@link #byName} that are meant for another destination. */
    public Map<String, Backlog> foreign() {
        return foreign;
    }

    void observe(Map<String, OutboxCounts.Depth> depths) {
        Map<String, List<Totals>> labelled = new HashMap<>();
        Map<String, Totals> named = new HashMap<>();
        Map<String, Backlog> elsewhere = new TreeMap<>();
        depths.forEach((name, depth) -> {
            Queue queue = queues.find(name);
            boolean isForeign = depth.backlog().relation() == Backlog.Relation.FOREIGN;
            if (depth.hasRows() || (depth.paused() && !isForeign)) {
                boolean isLimited = queue != null && queue.waitingLimit() > 0;
                // Another destination's gateways say whether only a waiting limit holds its rows.
                Totals rows = totalsOf(depth, isForeign ? depth.heldMillisAgo() < HELD_FOR_MILLIS : isLimited);
                named.put(name, rows);
                labelled.computeIfAbsent(labelOf(queue), absent -> new ArrayList<>())
                        .add(rows);
                if (isForeign) {
                    elsewhere.put(name, depth.backlog());
                }
            }
        });
        byLabel = labelled;
        byName = named;
        foreign = elsewhere;
        warnedOf.retainAll(
                elsewhere.values().stream().map(OutboxGauges::subjectOf).collect(Collectors.toSet()));
        elsewhere.forEach(this::warnOnce);
    }

    private static String labelOf(@Nullable Queue queue) {
        return queue == null ? UNKNOWN : queue.config().label();
    }

    /** The queues of a pattern share one warning, since there can be any number of them. */
    private static String subjectOf(Backlog foreign) {
        return labelOf(foreign.queue()) + " " + foreign.server();
    }

    private void warnOnce(String name, Backlog backlog) {
        if (warnedOf.add(subjectOf(backlog))) {
            LOG.warn(
                    "The rows of {} are for {}, and this gateway leaves them alone. To deliver them here: forebay outbox adopt {}",
                    name,
                    backlog.destination(),
                    name);
        }
    }

    private double foreignRows(String label) {
        return foreign.entrySet().stream()
                .filter(entry -> labelOf(entry.getValue().queue()).equals(label))
                .map(entry -> byName.getOrDefault(entry.getKey(), Totals.NONE))
                .mapToDouble(rows -> rows.pending() + rows.scheduled())
                .sum();
    }

    private Totals totalsOf(OutboxCounts.Depth depth, boolean hasWaitingLimit) {
        long now = clock.monotonicMillis();
        long age = depth.head() == null ? 0 : depth.head().ageMillis();
        long stuckFor = hasWaitingLimit ? Math.min(age, depth.heldMillisAgo()) : age;
        return new Totals(
                clock,
                depth.pending(),
                depth.scheduled(),
                depth.parked(),
                depth.expired(),
                now - age,
                now - stuckFor,
                hasWaitingLimit,
                depth.paused());
    }

    private List<Meter> register(Metrics metrics, String label) {
        String[] queue = {"queue", label};
        List<Meter> meters = new ArrayList<>();
        meters.add(metrics.flag(
                "forebay.outbox.paused",
                "1 while an operator has paused the replay",
                () -> of(label).anyMatch(Totals::paused),
                queue));
        String foreignHelp = "Rows that wait for another destination than this gateway's";
        meters.add(metrics.gauge("forebay.outbox.foreign", foreignHelp, () -> foreignRows(label), queue));
        KEPT_BY_STATE.forEach((state, rows) -> {
            String[] tags = {"queue", label, "state", state};
            meters.add(metrics.gauge("forebay.outbox.kept", "Rows kept for an operator", () -> sum(label, rows), tags));
        });
        WAITING_BY_CAUSE.forEach((cause, waiting) -> {
            String[] tags = {"queue", label, "cause", cause};
            DoubleSupplier rows =
                    () -> sum(label, totals -> waiting.apply(totals).rows());
            meters.add(metrics.gauge("forebay.outbox.pending", "Rows waiting for replay", rows, tags));
            DoubleSupplier age =
                    () -> of(label).map(waiting).map(Waiting::oldestAgeSeconds).reduce(0.0, Math::max);
            meters.add(metrics.gauge(
                    "forebay.outbox.oldest.age.seconds", "How long the first waiting row has waited", age, tags));
        });
        return meters;
    }

    private double sum(String label, ToDoubleFunction<Totals> value) {
        return of(label).mapToDouble(value).sum();
    }

    private Stream<Totals> of(String label) {
        return byLabel.getOrDefault(label, List.of()).stream();
    }
}
