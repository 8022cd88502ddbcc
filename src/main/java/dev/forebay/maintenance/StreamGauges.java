package dev.forebay.maintenance;

import dev.forebay.job.ConsumerGroup;
import dev.forebay.metrics.GaugeTable;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.Queue;
import dev.forebay.queue.Queues;
import dev.forebay.redis.topology.StreamActivity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.DoubleBinaryOperator;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The consumer groups' figures. The streams of one pattern share theirs. */
final class StreamGauges {
    /** Consumers name their groups, so only so many get a series. */
    private static final int MOST_GROUPS_PER_LABEL = 100;

    private record Gauge(GaugeTable table, ToDoubleFunction<ConsumerGroup> value, DoubleBinaryOperator merge) {}

    private final List<Gauge> gauges;
    private final Map<Queue, List<ConsumerGroup>> latest;
    private @Nullable Queues published;

    StreamGauges(Metrics metrics, StreamActivity streams) {
        latest = streams.groups();
        BiFunction<String, String, GaugeTable> table =
                (name, description) -> metrics.table(name, description, "queue", "group");
        GaugeTable lag = table.apply("forebay.stream.lag", "Events that a consumer group has yet to read");
        GaugeTable age = table.apply("forebay.stream.lag.age.seconds", "How long the oldest of them has been in Redis");
        GaugeTable dead = table.apply("forebay.stream.dead.letters", "A consumer group's dead letters in Redis");
        GaugeTable unacknowledged = table.apply(
                "forebay.stream.unacknowledged.age.seconds",
                "How long a native group has had an event without acknowledging it");
        gauges = List.of(
                new Gauge(unacknowledged, group -> group.unacknowledgedMillis() / 1000.0, Math::max),
                new Gauge(lag, ConsumerGroup::lag, Double::sum),
                new Gauge(age, group -> group.lagMillis() / 1000.0, Math::max),
                new Gauge(dead, ConsumerGroup::deadLetters, Double::sum));
    }

    void observe(Queue queue, List<ConsumerGroup> groups) {
        if (groups.isEmpty()) {
            latest.remove(queue);
        } else {
            latest.put(queue, groups);
        }
    }

    int groupsOf(Queue stream) {
        return latest.getOrDefault(stream, List.of()).size();
    }

    /** Forgets the streams that a reload has changed or removed. */
    void publish(Queues current) {
        if (!current.equals(published)) {
            published = current;
            latest.keySet().removeIf(stream -> !stream.equals(current.find(stream.name())));
        }
        for (Gauge gauge : gauges) {
            Map<String, TreeMap<String, Double>> byLabel = new HashMap<>();
            latest.forEach((queue, groups) -> groups.forEach(
                    group -> byLabel.computeIfAbsent(queue.config().label(), absent -> new TreeMap<>())
                            .merge(group.name(), gauge.value().applyAsDouble(group), gauge.merge()::applyAsDouble)));
            Map<List<String>, Double> series = new HashMap<>();
            byLabel.forEach((label, groups) -> groups.entrySet().stream()
                    .limit(MOST_GROUPS_PER_LABEL)
                    .forEach(group -> series.put(List.of(label, group.getKey()), group.getValue())));
            gauge.table().show(series);
        }
    }
}
