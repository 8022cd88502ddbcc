package dev.forebay.http.manage;

import static dev.forebay.http.api.ConsumerCalls.GROUP;
import static dev.forebay.http.api.ConsumerCalls.groupOf;
import static io.vertx.core.http.HttpMethod.POST;
import static io.vertx.core.http.HttpMethod.PUT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.consume.LongPolls;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.ConsumerCalls;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.LeaseFields;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.job.DeliveredEvent;
import dev.forebay.redis.Settlement;
import dev.forebay.redis.Settlement.Action;
import dev.forebay.redis.stream.ConsumerGroups;
import dev.forebay.redis.stream.ConsumerGroups.Move;
import dev.forebay.redis.stream.Leases;
import dev.forebay.redis.stream.StreamDriver;
import io.vertx.core.Future;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** {@code /v1/queues/{queue}/consumer-groups} and what is below it, but for the dead letters. */
public record ConsumerEndpoint(LongPolls polls, Leases leases, ConsumerGroups groups) {
    public void mount(JsonRoutes admitted) {
        JsonRoutes routes = ConsumerCalls.explained(admitted);
        routes.get("/consumer-groups", this::listGroups);
        routes.get(GROUP, this::describeGroup);
        routes.withBody(PUT, GROUP, this::create, "from");
        routes.delete(GROUP, this::delete);
        routes.withBody(POST, GROUP + "/rewind", this::rewind, "from");
        routes.withBody(POST, GROUP + "/lease", this::lease, "max", "wait");
        routes.withBody(POST, GROUP + "/ack", call -> settle(call, Action.ACK), "receipts");
        routes.withBody(POST, GROUP + "/nack", call -> settle(call, Action.NACK), "receipts", "error", "delay");
        routes.withBody(POST, GROUP + "/give-up", call -> settle(call, Action.GIVE_UP), "receipts", "error");
        routes.withBody(POST, GROUP + "/extend", call -> settle(call, Action.EXTEND), "receipts");
    }

    private Future<ObjectNode> listGroups(Call call) {
        return groups.list(call.queue()).map(all -> Json.object().set("groups", ReplyJson.array(all, ReplyJson::of)));
    }

    private Future<ObjectNode> create(Call call) {
        return move(call, Move.CREATE).compose(moved -> describeGroup(call));
    }

    private Future<ObjectNode> delete(Call call) {
        return move(call, Move.DELETE).map(deleted -> Json.object().put("name", groupOf(call)));
    }

    private Future<ObjectNode> rewind(Call call) {
        call.body().require("from");
        return move(call, Move.REWIND).compose(moved -> describeGroup(call));
    }

    private Future<ObjectNode> describeGroup(Call call) {
        String name = groupOf(call);
        return groups.list(call.queue())
                .map(all -> ReplyJson.of(all.stream()
                        .filter(group -> group.name().equals(name))
                        .findFirst()
                        .orElseThrow(ConsumerCalls::unknownGroup)));
    }

    private Future<Void> move(Call call, Move move) {
        return groups.move(
                call.queue(), groupOf(call), move, startOf(call.body().optionalText("from", 100)));
    }

    private Future<ObjectNode> lease(Call call) {
        double leaseSeconds = StreamDriver.of(call.queue()).lease().toMillis() / 1000.0;
        return polls.lease(
                        call.queue(),
                        groupOf(call),
                        LeaseFields.most(call),
                        LeaseFields.longestWait(call),
                        call.exchange()::isPastWaiting)
                .map(events -> Json.object()
                        .put("leaseSeconds", leaseSeconds)
                        .set("events", ReplyJson.array(events, ConsumerEndpoint::leased)));
    }

    private Future<ObjectNode> settle(Call call, Action action) {
        Settlement settlement = LeaseFields.settlement(call.body(), action, Leases.RECEIPT);
        return leases.settle(call.queue(), groupOf(call), settlement)
                .map(stale -> LeaseFields.settled(settlement.receipts().size(), stale));
    }

    private static ObjectNode leased(DeliveredEvent event) {
        return ReplyJson.of(event).put("attempt", event.attempts()).put("receipt", event.handle());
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
}
