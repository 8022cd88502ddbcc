package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.Query;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.OutboxRows.Action;
import dev.forebay.outbox.OutboxRows.RowFilter;
import dev.forebay.outbox.OutboxRows.RowKey;
import dev.forebay.outbox.RowState;
import io.vertx.core.Future;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists, shows, retries and discards rows. */
record RowEndpoints(OutboxRows store) {
    private static final Logger LOG = LoggerFactory.getLogger(RowEndpoints.class);
    private static final int ROWS_LISTED = 100;
    private static final int ROWS_CHANGED = 1000;

    void mount(JsonRoutes routes) {
        routes.get("/outbox", call -> list(new RowQuery(call.query())), RowQuery.filterAnd("limit"));
        routes.post("/outbox/retry", call -> changeMatching(retry(call), call), RowQuery.filterAnd("limit", "force"));
        routes.post("/outbox/discard", call -> changeMatching(Action.DISCARD, call), RowQuery.filterAnd("limit"));
        routes.delete("/outbox/:queue/:seq", call -> changeOne(Action.DISCARD, rowOf(call)));
        routes.get("/outbox/:queue/:seq", call -> find(rowOf(call)).map(ReplyJson::of));
        routes.post("/outbox/:queue/:seq/retry", call -> changeOne(retry(call), rowOf(call)), "force");
    }

    private Future<ObjectNode> list(RowQuery given) {
        int limit = given.query().limit(ROWS_LISTED);
        return store.list(given.filter(), given.after(), limit + 1).map(rows -> {
            RowKey next = rows.size() > limit ? rows.get(limit - 1).key() : null;
            return ReplyJson.page("rows", rows.stream().limit(limit).toList(), ReplyJson::of, RowQuery.cursorOf(next));
        });
    }

    private Future<ObjectNode> changeMatching(Action action, Call call) {
        RowQuery given = new RowQuery(call.query());
        if (action == Action.DISCARD && given.filter().equals(RowFilter.ALL)) {
            throw new Problem(
                    Problem.Code.BAD_REQUEST, "Say which rows to discard, by queue, state, id, name, reason or before");
        }
        return store.apply(action, given.filter(), given.after(), call.query().limit(ROWS_CHANGED))
                .map(page -> report(action, page));
    }

    private Future<ObjectNode> changeOne(Action action, RowKey key) {
        return find(key)
                .compose(found -> store.apply(action, key))
                .compose(changed -> changed
                        ? Future.succeededFuture(report(action, new OutboxRows.Page(1, 0, null)))
                        : find(key).compose(row -> Future.failedFuture(whyNot(action, row.summary()))));
    }

    private Future<OutboxRows.Whole> find(RowKey key) {
        return store.read(List.of(key)).map(rows -> {
            if (rows.isEmpty()) {
                String missing = "The queue " + key.queue() + " has no row " + key.seq();
                throw new Problem(Problem.Code.UNKNOWN_ROW, missing + "; it may have been replayed");
            }
            return rows.get(0);
        });
    }

    private static RowKey rowOf(Call call) {
        Query query = call.query();
        return new RowKey(query.textInPath("queue"), Query.number("seq", query.textInPath("seq"), Long.MAX_VALUE));
    }

    private static Action retry(Call call) {
        return call.query().flag("force") ? Action.FORCED_RETRY : Action.RETRY;
    }

    private static Problem whyNot(Action action, OutboxRows.Summary row) {
        if (action == Action.RETRY && row.state() == RowState.EXPIRED) {
            return new Problem(
                    Problem.Code.ROW_EXPIRED,
                    "The job is older than its queue's maxAge; only a forced retry delivers it");
        }
        if (action != Action.DISCARD && row.state() == RowState.PENDING) {
            return new Problem(Problem.Code.ROW_PENDING, "The row is already waiting for replay");
        }
        return new Problem(
                Problem.Code.ROW_IN_DOUBT,
                "The job may be in Redis or on its way there; try again once Redis has answered");
    }

    private static ObjectNode report(Action action, OutboxRows.Page page) {
        if (page.changed() > 0) {
            String deed = action == Action.DISCARD ? "discarded" : "retried";
            LOG.info("An operator has {} {} of the outbox's rows", deed, page.changed());
        }
        return Json.object()
                .put("changed", page.changed())
                .put("skipped", page.skipped())
                .put("more", page.next() != null)
                .put("next", RowQuery.cursorOf(page.next()));
    }
}
