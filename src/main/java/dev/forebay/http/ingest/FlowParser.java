package dev.forebay.http.ingest;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.InvalidField;
import dev.forebay.config.QueueTypes;
import dev.forebay.http.api.Problem;
import dev.forebay.job.Flow;
import dev.forebay.job.Job;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.tracing.TraceContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a flow, and makes of it the one job that it travels as. It refuses a flow for which a promise would not hold. */
final class FlowParser {
    /** A job as its producer is told of it. */
    record Node(Queue queue, Job job, List<Node> children) {}

    /** The root's job carries the whole flow. */
    record Parsed(Job carrier, Node root) {}

    private final Function<String, Queue> queues;
    private final @Nullable IdempotencyHeader key;
    private final TraceContext trace;
    private final long now;
    private final List<Flow.Child> children = new ArrayList<>();
    private final Set<String> keys = new HashSet<>();
    private final NavigableSet<Duration> maxAges = new TreeSet<>();

    /** {@code queues} throws a {@link Problem} for a queue that the client may not add to. */
    FlowParser(Function<String, Queue> queues, @Nullable IdempotencyHeader key, TraceContext trace, long now) {
        this.queues = queues;
        this.key = key;
        this.trace = trace;
        this.now = now;
    }

    /** Throws a {@link Problem} that names the first field at fault. */
    Parsed parse(byte[] body) {
        EntryParser.Entry entry =
                EntryParser.parse(body, EntryParser.Kind.FLOW).entries().get(0);
        Queue queue = queueOf(entry);
        if (requireNonNull(entry.links()).children().isEmpty()) {
            Job alone = keyed(JobParser.jobOf(entry, queue.config(), now), queue, 0);
            return new Parsed(alone, new Node(queue, alone, List.of()));
        }
        Job job = jobOf(entry, queue, queue, 0);
        Node root = new Node(queue, job, new ArrayList<>());
        addDescendants(entry, root);
        return new Parsed(
                new Flow(queue.redisKey(), job.data(), children).under(job, maxAges.isEmpty() ? null : maxAges.first()),
                root);
    }

    /** They go level by level, which is the order in which BullMQ adds them, and so the order in which they run. */
    private void addDescendants(EntryParser.Entry rootEntry, Node root) {
        List<Map.Entry<EntryParser.Entry, Node>> placed = new ArrayList<>(List.of(Map.entry(rootEntry, root)));
        for (int parent = 0; parent < placed.size(); parent++) {
            for (EntryParser.Entry entry :
                    requireNonNull(placed.get(parent).getKey().links()).children()) {
                Queue queue = queueOf(entry);
                Job job = jobOf(entry, queue, root.queue(), placed.size());
                children.add(new Flow.Child(
                        parent, queue.name(), queue.redisKey(), job.id(), job.name(), job.options(), job.data()));
                Stream.ofNullable(queue.config().maxAge()).forEach(maxAges::add);
                Node node = new Node(queue, job, new ArrayList<>());
                placed.get(parent).getValue().children().add(node);
                placed.add(Map.entry(entry, node));
            }
        }
    }

    private Queue queueOf(EntryParser.Entry entry) {
        EntryParser.Links links = requireNonNull(entry.links());
        Queue queue;
        try {
            queue = queues.apply(links.queueName());
        } catch (Problem refusal) {
            throw Problem.at(
                    refusal.code(),
                    new InvalidField("queueName", "is refused. " + refusal.getMessage()).under(entry.path()));
        }
        if (!queue.has(Feature.FLOWS)) {
            throw invalid(entry, "queueName", "must be " + QueueTypes.describe(Feature.FLOWS));
        } else if (links.prefix() != null
                && !links.prefix().equals(queue.config().driver().prefix())) {
            throw invalid(entry, "prefix", "is not the one that the queue is configured with");
        }
        return queue;
    }

    private Job jobOf(EntryParser.Entry entry, Queue queue, Queue root, int place) {
        String clash = queue.clashInFlowOf(root);
        if (clash != null) {
            throw invalid(entry, "queueName", clash);
        } else if (queue.config().outbox() != root.config().outbox()) {
            throw invalid(
                    entry,
                    "queueName",
                    "has another `outbox` than the root's queue, and a flow goes one way as a whole");
        } else if (entry.options().isDeduplicated()) {
            throw invalid(
                    entry,
                    "opts.deduplication",
                    "cannot be used in a flow; give the root a jobId, or send an Idempotency-Key");
        }
        Job given = keyed(JobParser.jobOf(entry, queue.config(), now), queue, place);
        Job job = trace.applyTo(given.withOptions(given.options().only(name -> !name.equals("deduplication"))), queue);
        List<String> onFailure = job.options().onFailure();
        if (onFailure.size() > 1) {
            throw invalid(entry, "opts", "may have only one of " + String.join(" and ", onFailure));
        } else if (!keys.add(queue.redisKey() + ":" + job.id())) {
            throw invalid(entry, "opts.jobId", "is that of another job of the flow");
        }
        return job;
    }

    /** A repeat is told the same ids. Only the root's key is recorded. */
    private Job keyed(Job job, Queue queue, int place) {
        return key == null ? job : job.keyed(key.forFlow(queue, place, now));
    }

    private static Problem invalid(EntryParser.Entry entry, String field, String flaw) {
        return Problem.at(Problem.Code.INVALID_FLOW, new InvalidField(field, flaw).under(entry.path()));
    }
}
