package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.admin.RowRetry.Tally;
import dev.forebay.base.Json;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.Query;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.OutboxRows.Action;
import dev.forebay.outbox.OutboxRows.Details;
import dev.forebay.outbox.OutboxRows.RowFilter;
import dev.forebay.outbox.OutboxRows.RowKey;
import dev.forebay.outbox.OutboxRows.Selection;
import dev.forebay.outbox.RowState;
import dev.forebay.routing.RouteRetry;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lists, counts, shows, retries and discards rows. */
record RowEndpoints(OutboxRows store, RowRetry.Means retries) {

    private static final int ROWS_LISTED = 100;
    private static final int ROWS_CHANGED = 1000;

    static void mount(JsonRoutes routes, Outboxes.Finder outboxes, RowRetry.Means retries) {
        Function<BiFunction<RowEndpoints, Call, Future<ObjectNode>>, JsonRoutes.Operation> serve = operation ->
                outboxes.serving((reached, call) -> operation.apply(new RowEndpoints(reached.rows(), retries), call));
        routes.get(
                "/outbox",
                serve.apply((rows, call) -> rows.list(new RowQuery(call.query()))),
                RowQuery.pageAnd("limit"));
        routes.get(
                "/outbox/count",
                serve.apply((rows, call) -> rows.count(new RowQuery(call.query()))),
                RowQuery.filterAnd());
        routes.post(
                "/outbox/retry",
                serve.apply((rows, call) -> rows.changeMatching(retry(call), call)),
                RowQuery.pageAnd("limit", "force", "raw"));
        routes.post(
                "/outbox/discard",
                serve.apply((rows, call) -> rows.changeMatching(Action.DISCARD, call)),
                RowQuery.pageAnd("limit"));
        routes.delete(
                "/outbox/:queue/:seq", serve.apply((rows, call) -> rows.changeOne(Action.DISCARD, call)), "state");
        routes.get("/outbox/:queue/:seq", serve.apply((rows, call) -> rows.show(rowOf(call))));
        routes.post(
                "/outbox/:queue/:seq/retry",
                serve.apply((rows, call) -> rows.changeOne(retry(call), call)),
                "state",
                "force",
                "raw");
    }

    private Future<ObjectNode> list(RowQuery given) {
        int limit = given.query().limit(ROWS_LISTED);
        return store.list(given.filter(), given.after(), limit + 1).map(rows -> {
            RowKey next = rows.size() > limit ? rows.get(limit - 1).key() : null;
            return ReplyJson.page("rows", rows.stream().limit(limit).toList(), RowJson::of, RowQuery.cursorOf(next));
        });
    }

    private Future<ObjectNode> count(RowQuery given) {
        return store.count(given.filter())
                .map(found ->
                        Json.object().put("count", found.rows()).put("asOf", Objects.toString(found.asOf(), null)));
    }

    private Future<ObjectNode> show(RowKey key) {
        return store.read(List.of(key)).map(rows -> RowJson.of(only(rows, key)));
    }

    private Future<ObjectNode> changeMatching(Action action, Call call) {
        RowQuery given = new RowQuery(call.query());
        RowFilter filter = given.filter();
        if (action == Action.DISCARD && filter.isOpen()) {
            throw new Problem(
                    Problem.Code.BAD_REQUEST,
                    "Say which rows to discard, by queue, state, id, name, reason, tenant, group or before");
        }
        int limit = call.query().limit(ROWS_CHANGED);
        return store.select(action, filter, given.after(), limit)
                .compose(page -> change(action, filter.state(), page.rows(), call)
                        .compose(tally -> firstOf(page, tally.handled(), action, filter, limit)
                                .map(handled -> report(action, handled, tally))));
    }

    /** The rows that are passed over after the cut are left for the next page to count. */
    private Future<Selection> firstOf(Selection page, int count, Action action, RowFilter filter, int limit) {
        if (count == page.rows().size()) {
            return Future.succeededFuture(page);
        }
        RowKey last = page.rows().get(count - 1);
        return store.select(action, filter, last, limit - count)
                .map(rest -> new Selection(
                        page.rows().subList(0, count), Math.max(0, page.passedOver() - rest.passedOver()), last));
    }

    /** With a {@code state}, the caller says how it saw the row, and one that has moved on since is left alone. */
    private Future<ObjectNode> changeOne(Action action, Call call) {
        RowKey named = rowOf(call);
        RowState seenAs =
                call.query().bound("state") == null ? null : call.query().choice("state", RowState.values());
        // A backlog can be named in two ways, and the outbox answers in one of them.
        return store.describe(List.of(named))
                .map(rows -> only(rows, named).summary().key())
                .compose(key -> change(action, seenAs, List.of(key), call)
                        .compose(tally -> tally.changed() > 0
                                ? Future.succeededFuture(report(action, new Selection(List.of(key), 0, null), tally))
                                : refuse(action, key, seenAs, tally.refusals().get(key))));
    }

    private <T> Future<T> refuse(Action action, RowKey key, @Nullable RowState seenAs, @Nullable Problem refusal) {
        return store.describe(List.of(key))
                .compose(rows -> Future.failedFuture(whyNot(action, only(rows, key), seenAs, refusal)));
    }

    private Future<Tally> change(Action action, @Nullable RowState only, List<RowKey> keys, Call call) {
        List<RowState> states = action.changes(only);
        Consumer<OutboxRows.Summary> onTaken = row -> {
            call.affected().addQueue(Backlog.queueOf(row.key().queue()));
            call.affected().addIds(List.of(row.id()));
        };
        return action == Action.DISCARD
                ? discard(states, keys, onTaken)
                : new RowRetry(retries, store, action, states, onTaken)
                        .run(keys, call.query().flag("raw"));
    }

    /** The rows are read first, since nothing tells their jobs' ids afterwards. */
    private Future<Tally> discard(List<RowState> states, List<RowKey> keys, Consumer<OutboxRows.Summary> onTaken) {
        return store.describe(keys)
                .compose(rows -> {
                    rows.stream()
                            .map(Details::summary)
                            .filter(row -> states.contains(row.state()))
                            .forEach(onTaken);
                    return store.apply(Action.DISCARD, states, keys);
                })
                .map(changed -> new Tally(keys.size(), changed, 0, 0, Map.of()));
    }

    private static <T> T only(List<T> rows, RowKey key) {
        if (rows.isEmpty()) {
            String missing = "The queue " + key.queue() + " has no row " + key.seq();
            throw new Problem(Problem.Code.UNKNOWN_ROW, missing + "; it may have been replayed");
        }
        return rows.get(0);
    }

    private static RowKey rowOf(Call call) {
        Query query = call.query();
        return new RowKey(query.textInPath("queue"), Query.number("seq", query.textInPath("seq"), Long.MAX_VALUE));
    }

    private static Action retry(Call call) {
        return call.query().flag("force") ? Action.FORCED_RETRY : Action.RETRY;
    }

    private static Problem whyNot(Action action, Details row, @Nullable RowState seenAs, @Nullable Problem refusal) {
        RowState state = row.summary().state();
        if (seenAs != null && state != seenAs) {
            return new Problem(
                    Problem.Code.WRONG_STATE,
                    "The row is " + state.label() + " now, not " + seenAs.label() + ", so it was left alone");
        }
        if (!action.counts().contains(state)) {
            return new Problem(Problem.Code.ROW_PENDING, "The row is already waiting for replay");
        }
        if (refusal != null) {
            return refusal;
        }
        if (action != Action.DISCARD && RouteRetry.isDamaged(row)) {
            return RetryCheck.refusalFor(RouteRetry.DAMAGED);
        }
        return action == Action.RETRY && state == RowState.EXPIRED
                ? RetryCheck.tooOld()
                : new Problem(
                        Problem.Code.ROW_IN_DOUBT,
                        "The job may be in Redis or on its way there; try again once Redis has answered");
    }

    /** The skipped rows are counted by the refusal that each would have got alone, as far as that is known. */
    private static ObjectNode report(Action action, Selection page, Tally tally) {
        int changed = tally.changed();

        Map<String, Long> refused = new TreeMap<>();
        tally.refusals()
                .values()
                .forEach(refusal -> refused.merge(refusal.code().label(), 1L, Long::sum));
        if (page.passedOver() > 0) {
            Problem.Code code = action == Action.RETRY ? Problem.Code.ROW_EXPIRED : Problem.Code.ROW_IN_DOUBT;
            refused.merge(code.label(), page.passedOver(), Long::sum);
        }
        ObjectNode json = Json.object()
                .put("changed", changed)
                .put("skipped", page.passedOver() + page.rows().size() - changed)
                .put("more", page.next() != null)
                .put("next", RowQuery.cursorOf(page.next()))
                .set("refused", Json.MAPPER.valueToTree(refused));
        return action == Action.DISCARD
                ? json
                : json.put("routed", tally.routed()).put("raw", tally.raw());
    }
}
