package dev.forebay.admin;

import static java.util.Objects.requireNonNull;

import dev.forebay.http.api.Problem;
import dev.forebay.outbox.OutboxRows.Details;
import dev.forebay.outbox.OutboxRows.RowKey;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.redis.RedisLinks;
import dev.forebay.redis.stream.ConsumerGroups;
import dev.forebay.redis.topology.RedisNode;
import dev.forebay.routing.RouteRetry;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Finds the rows that a retry would not deliver, so that nobody is told that they wait again. */
record RetryCheck(RedisLinks links) {
    static Problem tooOld() {
        return new Problem(
                Problem.Code.ROW_EXPIRED, "The job is older than its queue's maxAge; only a forced retry delivers it");
    }

    static Problem historyUnavailable(Throwable cause) {
        return new Problem(
                Problem.Code.UNAVAILABLE,
                "The row stays parked until history can record its job: " + cause.getMessage());
    }

    /** For a row whose route has made no job that its queue takes. */
    static Problem refusalFor(RouteRetry.Refused refused) {
        Problem.Code code = switch (refused.cause()) {
            case FAILED -> Problem.Code.EXPRESSION_FAILED;
            case DECLINED -> Problem.Code.ROUTE_DECLINED;
            case GONE -> Problem.Code.ROUTE_GONE;
            case TOO_LARGE -> Problem.Code.JOB_TOO_LARGE;
        };
        return new Problem(
                code, refused.why() + ". Mend the route, discard the row, or deliver the whole event with a raw retry");
    }

    /** Gives the refusal of each row that has one. A retry that is {@code forced} ignores {@code maxAge}. */
    Future<Map<RowKey, Problem>> refusalsOf(List<Details> rows, boolean forced) {
        Map<Queue, Future<Set<String>>> groupsByStream = new HashMap<>();
        for (Details row : rows) {
            if (isDeadLetter(row)) {
                groupsByStream.computeIfAbsent(requireNonNull(row.queue()), new ConsumerGroups(links)::overHttp);
            }
        }
        return Future.join(List.copyOf(groupsByStream.values()))
                .otherwiseEmpty()
                .map(asked -> {
                    Map<RowKey, Problem> refusals = new HashMap<>();
                    for (Details row : rows) {
                        if (isDeadLetter(row) && isOrphan(row, requireNonNull(groupsByStream.get(row.queue())))) {
                            refusals.put(row.summary().key(), orphaned(row));
                        } else if (!forced && isTooOld(row)) {
                            refusals.put(row.summary().key(), tooOld());
                        }
                    }
                    return refusals;
                });
    }

    private static boolean isDeadLetter(Details row) {
        return row.options().consumerGroup() != null
                && row.queue() != null
                && row.queue().has(Feature.CONSUMER_GROUPS);
    }

    /** If Redis has not answered, the replay finds out, and parks the row again. */
    private static boolean isOrphan(Details letter, Future<Set<String>> groups) {
        return groups.succeeded() && !groups.result().contains(letter.options().consumerGroup());
    }

    private static Problem orphaned(Details letter) {
        return new Problem(
                Problem.Code.UNKNOWN_GROUP,
                "This is a dead letter of the consumer group "
                        + letter.options().consumerGroup()
                        + ", which no longer exists; create the group again, or discard the row");
    }

    /** This judges as the replay does: on Redis's clock. */
    private boolean isTooOld(Details row) {
        Queue queue = row.queue();
        Duration maxAge = queue == null ? null : queue.config().maxAge();
        if (queue == null || maxAge == null) {
            return false;
        }
        RedisNode node = links.nodes().of(queue);
        long skew = Objects.requireNonNullElse(row.skew(), node.assumedSkew());
        return row.eventAt().plusMillis(skew).plus(maxAge).isBefore(node.now());
    }
}
