package dev.forebay.http.manage;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.consume.StreamConsumers;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Query;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.job.Job;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.stream.ConsumerGroups;
import dev.forebay.redis.stream.DeadLetters;
import dev.forebay.redis.stream.Leases;
import dev.forebay.redis.stream.StreamDriver;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code /v1/queues/{queue}/consumer-groups} and what is below it. */
public final class ConsumerEndpoint {
    private static final String GROUP = "/consumer-groups/:group";
    /** It becomes part of keys, and a label of metrics. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_.-]{1,64}");

    private static final Pattern ENTRY_ID = Pattern.compile("\\d{1,15}-\\d{1,15}");
    private static final int MOST_EVENTS = 1000;
    private static final int LONGEST_ERROR = 4096;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(60);

    private final StreamConsumers streams;

    public ConsumerEndpoint(StreamConsumers streams) {
        this.streams = streams;
    }

    public static ObjectNode describe(ConsumerGroups.Summary group) {
        return Json.object()
                .put("name", group.name())
                .put("lag", group.lag())
                .put("lagSeconds", group.lagMillis() / 1000.0)
                .put("leased", group.leased())
                .put("retrying", group.retrying())
                .put("deadLetters", group.deadLetters());
    }

    public void mount(QueueRoutes routes) {
        routes.get(
                "/consumer-groups",
                onRedis(call -> streams.groups()
                        .list(call.queue())
                        .map(groups -> Json.object()
                                .set(
                                        "groups",
                                        Json.MAPPER
                                                .createArrayNode()
                                                .addAll(groups.stream()
                                                        .map(ConsumerEndpoint::describe)
                                                        .toList())))));
        routes.get(GROUP, onRedis(this::describeGroup));
        routes.withBody(
                HttpMethod.PUT,
                GROUP,
                onRedis(call -> move(call, ConsumerGroups.Move.CREATE).compose(moved -> describeGroup(call))),
                "from");
        routes.delete(
                GROUP,
                onRedis(call -> move(call, ConsumerGroups.Move.DELETE)
                        .map(deleted -> Json.object().put("name", groupOf(call)))));
        routes.withBody(
                HttpMethod.POST,
                GROUP + "/rewind",
                onRedis(call -> {
                    call.body().require("from");
                    return move(call, ConsumerGroups.Move.REWIND).compose(moved -> describeGroup(call));
                }),
                "from");
        routes.withBody(HttpMethod.POST, GROUP + "/lease", onRedis(this::lease), "max", "wait");
        routes.withBody(HttpMethod.POST, GROUP + "/ack", settling(Leases.Verdict.ACK), "receipts");
        routes.withBody(HttpMethod.POST, GROUP + "/nack", settling(Leases.Verdict.NACK), "receipts", "error", "delay");
        routes.withBody(HttpMethod.POST, GROUP + "/give-up", settling(Leases.Verdict.GIVE_UP), "receipts", "error");
        routes.withBody(HttpMethod.POST, GROUP + "/extend", settling(Leases.Verdict.EXTEND), "receipts");
        routes.get(GROUP + "/dead-letters", onRedis(this::listDeadLetters), "name", "after", "limit");
        routes.delete(
                GROUP + "/dead-letters",
                onRedis(call -> streams.deadLetters()
                        .discard(call.queue(), groupOf(call), call.query().text("name"))
                        .map(QueueRoutes::describe)),
                "name");
        routes.withBody(
                HttpMethod.POST,
                GROUP + "/dead-letters/retry",
                onRedis(call -> streams.deadLetters()
                        .retry(call.queue(), groupOf(call), call.body().optionalText("name", Job.MAX_NAME_LENGTH))
                        .map(QueueRoutes::describe)),
                "name");
    }

    private Future<ObjectNode> describeGroup(Call call) {
        String name = groupOf(call);
        return streams.groups()
                .list(call.queue())
                .map(groups -> describe(groups.stream()
                        .filter(group -> group.name().equals(name))
                        .findFirst()
                        .orElseThrow(ConsumerEndpoint::unknownGroup)));
    }

    private Future<Void> move(Call call, ConsumerGroups.Move move) {
        return streams.groups()
                .move(call.queue(), groupOf(call), move, startOf(call.body().optionalText("from", 100)));
    }

    private Future<ObjectNode> lease(Call call) {
        int most = (int) call.body().number("max", 1, 1, MOST_EVENTS);
        Duration wait = call.body().duration("wait", Duration.ZERO, Duration.ZERO, LONGEST_WAIT);
        return streams.waiting()
                .lease(call.queue(), groupOf(call), most, wait, call.exchange()::isPastWaiting)
                .map(events -> {
                    ObjectNode reply = Json.object()
                            .put(
                                    "leaseSeconds",
                                    StreamDriver.of(call.queue()).lease().toMillis() / 1000.0);
                    ArrayNode list = reply.putArray("events");
                    events.forEach(event ->
                            add(list, event).put("attempt", event.attempts()).put("receipt", event.handle()));
                    return reply;
                });
    }

    private QueueRoutes.Operation settling(Leases.Verdict verdict) {
        return onRedis(call -> {
            BodyFields body = call.body();
            List<String> receipts = body.texts("receipts", MOST_EVENTS, Leases.RECEIPT, "a receipt from a lease");
            Duration delay = body.has("delay")
                    ? body.duration("delay", Duration.ZERO, Duration.ZERO, StreamDriver.LONGEST_DELAY)
                    : null;
            return streams.leases()
                    .settle(call.queue(), groupOf(call), verdict, receipts, body.mended("error", LONGEST_ERROR), delay)
                    .map(stale -> Json.object()
                            .put("changed", receipts.size() - stale.size())
                            .set("stale", Json.MAPPER.valueToTree(stale)));
        });
    }

    private Future<ObjectNode> listDeadLetters(Call call) {
        Query query = call.query();
        return streams.deadLetters()
                .list(
                        call.queue(),
                        groupOf(call),
                        query.text("name"),
                        query.after(ENTRY_ID, DeadLetters.FIRST_PAGE),
                        query.limit(100))
                .map(page -> {
                    ObjectNode reply = Json.object();
                    ArrayNode list = reply.putArray("events");
                    page.letters()
                            .forEach(letter -> add(list, letter)
                                    .put("attempts", letter.attempts())
                                    .put("error", letter.error())
                                    .put(
                                            "failedAt",
                                            Long.parseLong(letter.handle().split("-", 2)[0])));
                    return reply.put("next", page.next());
                });
    }

    private static ObjectNode add(ArrayNode list, DeliveredEvent event) {
        return list.addObject()
                .put("id", event.id())
                .put("name", event.name())
                .putRawValue("data", Json.raw(event.data()))
                .put("timestamp", event.timestamp())
                .put("priority", event.priority());
    }

    private static long startOf(@Nullable String from) {
        if (from == null || from.equals("beginning")) {
            return 0;
        }
        try {
            return from.equals("now")
                    ? ConsumerGroups.END
                    : OffsetDateTime.parse(from).toInstant().toEpochMilli();
        } catch (DateTimeParseException | ArithmeticException malformed) {
            throw BodyFields.invalid("from", "must be beginning, now, or a time such as 2026-01-02T03:04:05Z");
        }
    }

    private static String groupOf(Call call) {
        String name = call.query().rawInPath("group");
        if (!NAME.matcher(name).matches()) {
            throw new Problem(
                    ProblemCode.BAD_REQUEST, "A consumer group's name has up to 64 letters, digits, '_', '.' and '-'");
        }
        return name;
    }

    private static QueueRoutes.Operation onRedis(QueueRoutes.Operation operation) {
        return call -> operation
                .answer(call)
                .recover(failure -> Future.failedFuture(
                        failure instanceof Problem || failure instanceof OutcomeUnknown
                                ? failure
                                : problemOf(RedisFault.of(failure))));
    }

    private static Problem problemOf(RedisFault fault) {
        if (fault.is("NOGROUP")) {
            return unknownGroup();
        }
        return fault.is("TOOMANYGROUPS")
                ? new Problem(
                        ProblemCode.TOO_MANY_GROUPS, "The stream has as many consumer groups as it may; delete one")
                : new Problem(
                        ProblemCode.UNAVAILABLE, "Redis did not answer, or refused (" + fault.code() + "); ask again");
    }

    private static Problem unknownGroup() {
        return new Problem(
                ProblemCode.UNKNOWN_GROUP,
                "The stream has no consumer group of this name; a lease or a PUT creates one");
    }
}
