package dev.forebay.redis.bullmq;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.Progress;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.JobPage;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueueScript;
import dev.forebay.redis.QueuedJobs;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The jobs of one BullMQ queue. */
public final class QueuedBullJobs implements QueuedJobs {
    /** It is {@code whole} unless there were too many jobs to look at each one's group, or too many priorities. */
    public record Tally(Map<Integer, Long> readyByPriority, long active, long delayed, boolean whole) {}

    /** A field of the job's hash, and its name in a reply. */
    private record Field(String stored, String shown, boolean isJson) {}

    private static final QueueScript ONE_JOB = BullMqDriver.BASE.and("bullmq/state");
    private static final QueueScript FIND = ONE_JOB.and("bullmq/find");
    private static final QueueScript CANCEL = ONE_JOB.and("bullmq/cancel").asChange();
    private static final QueueScript CHANGE = ONE_JOB.and("bullmq/change").asChange();
    private static final QueueScript RETRY =
            BullMqDriver.BASE.and("bullmq/retry-failed").asChange();
    private static final QueueScript LIST = QueueScript.of("bullmq/browsing", "bullmq/list");
    private static final QueueScript TALLY = QueueScript.of("bullmq/scores", "bullmq/browsing", "bullmq/tally");
    private static final List<Field> FIELDS = List.of(
            new Field("name", "name", false),
            new Field("data", "data", true),
            new Field("timestamp", "timestamp", true),
            new Field("delay", "delay", true),
            new Field("priority", "priority", true),
            new Field("atm", "attemptsMade", true),
            new Field("processedOn", "processedOn", true),
            new Field("finishedOn", "finishedOn", true),
            new Field("returnvalue", "returnvalue", true),
            new Field("failedReason", "failedReason", false));

    private final RedisLinks links;
    private final Queue queue;

    public QueuedBullJobs(RedisLinks links, Queue queue) {
        this.links = links;
        this.queue = queue;
    }

    @Override
    public Future<Optional<FoundJob>> find(String id) {
        return FIND.call(
                        links,
                        queue,
                        Stream.concat(Stream.of(id), FIELDS.stream().map(Field::stored))
                                .toArray())
                .map(reply -> reply.size() == 0
                        ? Optional.empty()
                        : Optional.of(new FoundJob(reply.get(0).toString(), details(reply.get(1)))));
    }

    @Override
    public Future<Removal> cancel(String id) {
        return CANCEL.call(links, queue, id)
                .map(Response::toString)
                .map(found -> found.equals("waiting-children")
                        ? Removal.LINKED
                        : Removal.valueOf(found.toUpperCase(Locale.ROOT)));
    }

    @Override
    public Future<Change.Result> change(String id, Change change) {
        return CHANGE.call(links, queue, id, change.kind().label(), change.priority(), change.lifo())
                .map(result -> Change.Result.valueOf(result.toString().toUpperCase(Locale.ROOT)));
    }

    @Override
    public Future<Progress> retryFailed(@Nullable String name) {
        // A job that fails again at once must not be retried again. Its time is on its worker's clock.
        long failedBy = System.currentTimeMillis();
        return Progress.<Long>of(
                0L,
                left -> RETRY.call(links, queue, Objects.requireNonNullElse(name, ""), failedBy, left)
                        .map(reply -> new Progress.Step<>(
                                reply.get(0).toLong(),
                                reply.get(2).toInteger() == 1
                                        ? left + reply.get(1).toLong()
                                        : null)));
    }

    @Override
    public Future<JobPage> list(JobPage.State state, @Nullable String group, String after, int limit) {
        return LIST.call(
                        links,
                        queue,
                        state.label(),
                        Objects.requireNonNullElse(group, ""),
                        after.split("-", -1)[0],
                        limit)
                .map(reply -> new JobPage(
                        reply.get(0).stream().map(QueuedBullJobs::entryOf).toList(),
                        reply.get(1).toLong() < 0 ? null : reply.get(1).toString()));
    }

    public Future<Tally> tally(@Nullable String group) {
        return TALLY.call(links, queue, Objects.requireNonNullElse(group, ""))
                .map(reply -> new Tally(
                        reply.stream()
                                .skip(3)
                                .collect(Collectors.toMap(
                                        pair -> pair.get(0).toInteger(),
                                        pair -> pair.get(1).toLong(),
                                        Long::sum)),
                        reply.get(0).toLong(),
                        reply.get(1).toLong(),
                        reply.get(2).toInteger() == 1));
    }

    private static JobPage.Entry entryOf(Response job) {
        return new JobPage.Entry(
                job.get(0).toString(),
                job.get(1).toString(),
                job.get(2).toLong(),
                job.get(3).toString(),
                job.get(4).toLong(),
                false,
                Objects.toString(job.get(5), null));
    }

    private static ObjectNode details(Response values) {
        ObjectNode details = Json.object();
        for (int i = 0; i < FIELDS.size(); i++) {
            Field field = FIELDS.get(i);
            Response value = values.get(i);
            if (value != null && field.isJson()) {
                details.putRawValue(field.shown(), Json.raw(Json.valueOrString(value.toBytes())));
            } else if (value != null) {
                details.put(field.shown(), value.toString());
            }
        }
        return details;
    }
}
