package dev.forebay.metrics;

import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import io.micrometer.core.instrument.Counter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** How much of Redis the idempotency records take, as the sweep last found. One thread writes it, and any may read. */
public final class IdempotencyMetrics {
    public record Size(long records, long bytes) {
        public static final Size NONE = new Size(0, 0);

        Size plus(Size other) {
            return new Size(records + other.records, bytes + other.bytes);
        }
    }

    private record Measured(Queue queue, Size size) {}

    private final Metrics metrics;
    private final GaugeTable records;
    private final GaugeTable bytes;
    private final GaugeTable serverBytes;
    private final Map<String, Measured> byName = new ConcurrentHashMap<>();
    private final Map<String, Long> forgottenByServer = new ConcurrentHashMap<>();
    private volatile Map<String, Size> byServer = Map.of();

    IdempotencyMetrics(Metrics metrics) {
        this.metrics = metrics;
        records = metrics.table("forebay.idempotency.records", "Idempotency records in Redis", "queue");
        bytes = metrics.table("forebay.idempotency.bytes", "An estimate of their memory", "queue");
        serverBytes = metrics.table(
                "forebay.redis.idempotency.bytes", "The memory of all queues' idempotency records", "server");
    }

    public void observe(Queue queue, Size size) {
        if (size.records() == 0) {
            byName.remove(queue.name());
        } else {
            byName.put(queue.name(), new Measured(queue, size));
        }
    }

    /** Sums up what was observed. The entries and servers that are given have a series even without records. */
    public void publish(List<QueueConfig> entries, List<String> servers, Function<Queue, String> serverOf) {
        List<String> labels = entries.stream().map(QueueConfig::label).toList();
        Map<String, Size> byLabel = sumBy(labels, queue -> queue.config().label());
        byServer = sumBy(servers, serverOf);
        show(records, byLabel, Size::records);
        show(bytes, byLabel, Size::bytes);
        show(serverBytes, byServer, Size::bytes);
    }

    public void forgot(Queue queue, String server, long count) {
        forgottenOf(queue.config()).increment((double) count);
        forgottenByServer.merge(server, count, Long::sum);
        if (count > 0) {
            metrics.incidents().note(Incidents.Kind.RECORDS_FORGOTTEN, "", Subject.server(server), "", count);
        }
    }

    /** The queues that have records. */
    public List<Queue> queues() {
        return byName.values().stream().map(Measured::queue).toList();
    }

    public Size ofQueue(String name) {
        Measured measured = byName.get(name);
        return measured == null ? Size.NONE : measured.size();
    }

    /** False until a sweep has found the server up. Till then, its sizes and those of its queues mean nothing. */
    public boolean hasMeasured(String server) {
        return byServer.containsKey(server);
    }

    public Size ofServer(String server) {
        return byServer.getOrDefault(server, Size.NONE);
    }

    /** By this gateway, since its start. */
    public long forgottenOn(String server) {
        return forgottenByServer.getOrDefault(server, 0L);
    }

    Counter forgottenOf(QueueConfig queue) {
        String description = "Idempotency records given up early, so that Redis has room for jobs";
        return metrics.counter("forebay.idempotency.forgotten", description, "queue", queue.label());
    }

    private Map<String, Size> sumBy(List<String> always, Function<Queue, String> group) {
        Map<String, Size> sums = new HashMap<>();
        always.forEach(name -> sums.put(name, Size.NONE));
        byName.values().forEach(measured -> sums.merge(group.apply(measured.queue()), measured.size(), Size::plus));
        return sums;
    }

    private static void show(GaugeTable table, Map<String, Size> sizes, ToLongFunction<Size> value) {
        Map<List<String>, Double> series = new HashMap<>();
        sizes.forEach((label, size) -> series.put(List.of(label), (double) value.applyAsLong(size)));
        table.show(series);
    }
}
