package dev.forebay.redis.redisq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.base.Progress;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.JobOptions;
import dev.forebay.job.JobPage;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueueScript;
import dev.forebay.redis.QueuedJobs;
import dev.forebay.redis.RedisLinks;
import io.vertx.core.Future;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The jobs of one RedisQ queue. Their JSON is read here, since Lua's would round the numbers in their data. */
public final class QueuedRedisqJobs implements QueuedJobs {
    private static final QueueScript ONE_JOB = RedisqDriver.BASE.and("redisq/state");
    private static final QueueScript FIND = ONE_JOB.and("redisq/find");
    private static final QueueScript CANCEL = ONE_JOB.and("redisq/cancel").asChange();
    private static final QueueScript DEAD_LETTERS = QueueScript.of("redisq/dead-letters");
    private static final QueueScript RETRY =
            RedisqDriver.BASE.and("redisq/retry").asChange();
    private static final int LETTERS_PER_CALL = 200;

    private record Letter(String entry, JsonSpan job) {}

    private final RedisLinks links;
    private final Queue queue;

    public QueuedRedisqJobs(RedisLinks links, Queue queue) {
        this.links = links;
        this.queue = queue;
    }

    @Override
    public Future<Optional<FoundJob>> find(String id) {
        return FIND.call(links, queue, id).map(reply -> {
            if (reply.size() == 0) {
                return Optional.empty();
            }
            JsonSpan job = parse(reply.get(1));
            return Optional.of(new FoundJob(
                    reply.get(0).toString(),
                    Json.object()
                            .put("name", text(job, "event"))
                            .putRawValue("data", Json.raw(data(job)))
                            .put("timestamp", number(job, "createdAt"))
                            .put("delay", Math.max(0, number(job, "scheduledAt") - number(job, "createdAt")))
                            .put("priority", number(job, "priority"))
                            .put("attemptsMade", number(job, "attempts"))));
        });
    }

    @Override
    public Future<Removal> cancel(String id) {
        return CANCEL.call(links, queue, id)
                .map(found -> Removal.valueOf(found.toString().toUpperCase(Locale.ROOT)));
    }

    /** The only change is a retry. */
    @Override
    public Future<Change.Result> change(String id, Change change) {
        return retry(job -> text(job, "id").equals(id))
                .compose(progress -> progress.changed() > 0
                        ? Future.succeededFuture(Change.Result.CHANGED)
                        : find(id).map(found ->
                                found.isPresent() ? Change.Result.WRONG_STATE : Change.Result.NOT_FOUND));
    }

    @Override
    public Future<Progress> retryFailed(@Nullable String name) {
        return retry(job -> name == null || text(job, "event").equals(name));
    }

    @Override
    public Future<JobPage> list(JobPage.State state, @Nullable String group, String after, int limit) {
        if (state != JobPage.State.FAILED) {
            return Future.succeededFuture(JobPage.EMPTY);
        }
        return deadLetters(after, "+", limit)
                .compose(letters -> letters.isEmpty()
                        ? Future.succeededFuture(JobPage.EMPTY)
                        : deadLetters(lastOf(letters), "+", 1)
                                .map(more -> new JobPage(
                                        letters.stream()
                                                .map(letter -> entryOf(letter.job()))
                                                .toList(),
                                        more.isEmpty() ? null : lastOf(letters))));
    }

    private Future<Progress> retry(Predicate<JsonSpan> wanted) {
        String last = Long.toString(links.nodes().of(queue).latestTime());
        return Progress.<String>of(
                "0",
                after -> deadLetters(after, last, LETTERS_PER_CALL).compose(letters -> {
                    Object[] arguments = letters.stream()
                            .filter(letter -> !text(letter.job(), "id").isEmpty() && wanted.test(letter.job()))
                            .flatMap(letter -> Stream.<Object>of(
                                    letter.entry(),
                                    text(letter.job(), "id"),
                                    text(letter.job(), "event"),
                                    data(letter.job()),
                                    number(letter.job(), "priority")))
                            .toArray();
                    Future<Long> retried = arguments.length == 0
                            ? Future.succeededFuture(0L)
                            : RETRY.write(links, queue, arguments).map(Response::toLong);
                    return retried.map(count -> new Progress.Step<>(count, letters.isEmpty() ? null : lastOf(letters)));
                }));
    }

    private Future<List<Letter>> deadLetters(String after, String last, int limit) {
        return DEAD_LETTERS
                .call(links, queue, after, last, limit)
                .map(reply -> reply.stream()
                        .map(letter -> new Letter(letter.get(0).toString(), parse(letter.get(1))))
                        .toList());
    }

    private static String lastOf(List<Letter> letters) {
        return letters.get(letters.size() - 1).entry();
    }

    private static JobPage.Entry entryOf(JsonSpan job) {
        return new JobPage.Entry(
                text(job, "id"),
                text(job, "event"),
                number(job, "priority"),
                JobOptions.DEFAULT_GROUP,
                number(job, "createdAt"),
                false,
                job.get("error").text());
    }

    private static JsonSpan parse(Response job) {
        return JsonSpan.of(Json.valueOrString(job.toBytes()));
    }

    private static byte[] data(JsonSpan job) {
        return job.get("data").isAbsent()
                ? "null".getBytes(UTF_8)
                : job.get("data").bytes();
    }

    private static String text(JsonSpan job, String field) {
        return Objects.requireNonNullElse(job.get(field).text(), "");
    }

    private static long number(JsonSpan job, String field) {
        String text = text(job, field);
        return text.matches("[0-9]{1,18}") ? Long.parseLong(text) : 0;
    }
}
