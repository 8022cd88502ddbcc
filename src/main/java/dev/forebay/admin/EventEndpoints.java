package dev.forebay.admin;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.admin.status.GatewayState;
import dev.forebay.base.Clock;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.base.Texts;
import dev.forebay.base.Words;
import dev.forebay.config.AdminConfig.Role;
import dev.forebay.config.Config;
import dev.forebay.config.RouteConfig;
import dev.forebay.history.Writer;
import dev.forebay.history.operate.History;
import dev.forebay.history.operate.Replay;
import dev.forebay.history.operate.Search;
import dev.forebay.history.store.EventFilter;
import dev.forebay.history.store.Ref;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.http.api.Routing;
import dev.forebay.intake.Intakes;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.outbox.OutboxFailure;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches, shows, replays and erases events. The history is null while it is off. */
record EventEndpoints(Vertx vertx, Clock clock, @Nullable History history, Intakes intakes, GatewayState gateway) {

    private static final int EVENTS_LISTED = 100;
    private static final int LONGEST_KEY = 256;

    void mount(Routing<AdminExchange> routing, String prefix) {
        JsonRoutes routes = new JsonRoutes(
                routing,
                prefix + "/events",
                route -> requireHistory(),
                failure -> failure instanceof OutboxFailure
                        ? new OutcomeUnknown("A store has failed, or was too slow: " + failure.getMessage())
                        : failure);
        routes.get("", this::list, EventQuery.filterAnd("after", "limit"));
        routes.withBody(
                HttpMethod.POST, "/replay", this::replay, EventQuery.filterAnd("route", "dryRun", "after", "limit"));
        routes.withBody(HttpMethod.POST, "/erase", this::erase, EventQuery.filterAnd("dryRun", "after", "limit"));
        routes.get("/:ref", this::show);
    }

    private @Nullable Queue requireHistory() {
        if (history == null) {
            throw new Problem(
                    Problem.Code.HISTORY_OFF,
                    "History is off; `history: { keep: 7d }` in the configuration turns it on");
        }
        String fault = requireNonNull(intakes.postgres()).fault();
        if (fault != null) {
            throw new Problem(Problem.Code.UNAVAILABLE, "History is in Postgres, which is unavailable: " + fault);
        }
        return null;
    }

    private Future<ObjectNode> list(Call call) {
        EventQuery given = new EventQuery(call.query()::text, clock.epochMillis());
        if (call.query().text("text") != null) {
            // Its matches would give a body away, letter by letter.
            ((AdminExchange) call.exchange()).require(Role.OPERATOR, "A search by text");
        }
        EventFilter filter = given.filter();
        EventFilter left = filter.earlierThan(given.afterOr(Ref.LAST));
        int limit = call.query().limit(EVENTS_LISTED);
        return on().keeper()
                .catchUp()
                .compose(caughtUp -> on().search().list(left, limit))
                .compose(page -> withGaps(
                        ReplyJson.page("events", page.events(), EventJson::of, Objects.toString(page.next(), null)),
                        filter));
    }

    private Future<ObjectNode> show(Call call) {
        Ref ref = Ref.parse(call.query().rawInPath("ref"));
        if (ref == null) {
            throw new Problem(
                    Problem.Code.UNKNOWN_EVENT,
                    "That is no event's ref; to find an event by its sender's id, search by id");
        }
        return on().keeper()
                .catchUp()
                .compose(caughtUp -> on().search().show(ref))
                .compose(found -> {
                    Search.Whole whole = found.orElseThrow(() -> new Problem(
                            Problem.Code.UNKNOWN_EVENT,
                            "History has no such event: it was never recorded, or has expired or been erased"));
                    return vertx.executeBlocking(() -> EventJson.of(whole), false);
                });
    }

    private Future<ObjectNode> replay(Call call) {
        BodyFields body = call.body();
        EventQuery given = EventQuery.of(body, clock.epochMillis());
        EventFilter filter = given.filterOfReplay();
        Config config = gateway.config();
        Replay.Order order = new Replay.Order(
                filter.laterThan(given.afterOr(Ref.FIRST)),
                limitIn(body),
                routeIn(body, filter.source(), config),
                keyOf(call),
                body.flag("dryRun"),
                call.affected());
        return on().keeper()
                .catchUp()
                .compose(caughtUp -> new Replay(on().replays(), config, order).run())
                .compose(done -> {
                    ObjectNode reply = Json.object()
                            .put("matched", done.matched())
                            .put("replayed", done.replayed())
                            .put("more", done.next() != null)
                            .put("next", given.cursorOfReplay(done.next()));
                    reply.set("skipped", Json.MAPPER.valueToTree(done.skipped()));
                    return withGaps(reply.set("jobs", Json.MAPPER.valueToTree(done.jobs())), filter);
                });
    }

    private Future<ObjectNode> erase(Call call) {
        BodyFields body = call.body();
        EventQuery given = EventQuery.of(body, clock.epochMillis());
        if (given.isOpen()) {
            throw new Problem(
                    Problem.Code.BAD_REQUEST,
                    "Say which events to erase, by " + String.join(", ", EventQuery.filterAnd()));
        }
        EventFilter filter = given.filter();
        EventFilter left = filter.earlierThan(given.afterOr(Ref.LAST));
        long limit = limitIn(body);
        boolean isDryRun = body.flag("dryRun");
        // Other gateways may still be gathering the latest events.
        Future<?> gathered = body.has("after") ? Future.succeededFuture() : vertx.timer(2 * Writer.GATHER_MILLIS);
        return gathered.compose(waited -> on().keeper().catchUp())
                .compose(caughtUp -> {
                    if (!caughtUp) {
                        throw new Problem(
                                Problem.Code.UNAVAILABLE,
                                "This gateway has events that it has yet to write to history; ask again");
                    }
                    return on().eraser().erase(left, limit, isDryRun, call.affected());
                })
                .compose(done -> {
                    ObjectNode reply = Json.object()
                            .put("matched", done.matched)
                            .put("erased", done.erased)
                            .put("more", done.next != null)
                            .put("next", Objects.toString(done.next, null))
                            .put("removedJobs", done.removedJobs)
                            .put("pendingJobs", done.pendingJobs);
                    return withGaps(reply.set("unreached", ReplyJson.array(done.unreached, EventJson::of)), filter);
                });
    }

    private Future<ObjectNode> withGaps(ObjectNode reply, EventFilter filter) {
        return on().gaps().within(filter).map(gaps -> reply.set("gaps", ReplyJson.array(gaps, EventJson::of)));
    }

    private History on() {
        return requireNonNull(history);
    }

    private static long limitIn(BodyFields body) {
        return body.number("limit", Integer.MAX_VALUE, 1, Integer.MAX_VALUE);
    }

    /** A misspelt route would pass for one that takes no event. */
    private static @Nullable String routeIn(BodyFields body, @Nullable String source, Config config) {
        body.only("route").fieldNames().forEachRemaining(body::require);
        String route = body.optionalText("route", 1000);
        List<String> known = Stream.concat(
                        config.sources().values().stream()
                                .filter(its -> source == null || source.equals(its.name()))
                                .flatMap(its -> its.routes().stream()),
                        config.topics().values().stream()
                                .filter(its -> source == null || source.equals(its.name()))
                                .flatMap(its -> its.routes().stream()))
                .map(RouteConfig::id)
                .distinct()
                .toList();
        if (route != null && !known.contains(route)) {
            throw BodyFields.invalid(
                    "route",
                    "is not the id of a route"
                            + (known.isEmpty() ? " of that source" : "; those are " + Words.names(known)));
        }
        return route;
    }

    private static String keyOf(Call call) {
        String key = Objects.requireNonNullElseGet(
                ((AdminExchange) call.exchange()).request().getHeader("Idempotency-Key"),
                () -> UUID.randomUUID().toString());
        String flaw = Texts.flaw(key, LONGEST_KEY);
        if (flaw != null) {
            throw Problem.at(Problem.Code.INVALID_HEADER, new InvalidField("Idempotency-Key", flaw));
        }
        return key;
    }
}
