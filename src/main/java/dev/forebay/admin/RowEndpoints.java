package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.RowFilter;
import dev.forebay.outbox.RowKey;
import dev.forebay.outbox.RowState;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists, shows, retries and discards rows. */
final class RowEndpoints {
    private static final Logger LOG = LoggerFactory.getLogger(RowEndpoints.class);
    private static final int ROWS_LISTED = 100;
    private static final int ROWS_CHANGED = 1000;

    private final OutboxRows browser;
    private final OutboxRows changes;

    RowEndpoints(OutboxRows browser, OutboxRows changes) {
        this.browser = browser;
        this.changes = changes;
    }

    Future<ObjectNode> list(RoutingContext route) {
        Parameters given = Parameters.ofFilter(route, "limit");
        int limit = given.limit(ROWS_LISTED);
        return browser.list(given.filter(), given.after(), limit + 1).map(rows -> {
            ObjectNode page = Json.object();
            page.putArray("rows")
                    .addAll(rows.stream().limit(limit).map(RowJson::of).toList());
            return page.put(
                    "next",
                    Parameters.cursorOf(
                            rows.size() > limit ? rows.get(limit - 1).key() : null));
        });
    }

    Future<ObjectNode> inspect(RoutingContext route) {
        return find(new Parameters(route).rowInPath()).map(RowJson::of);
    }

    Future<ObjectNode> retry(RoutingContext route) {
        Parameters given = new Parameters(route, "force");
        return changeOne(given.retry(), given.rowInPath());
    }

    Future<ObjectNode> discard(RoutingContext route) {
        return changeOne(OutboxRows.Action.DISCARD, new Parameters(route).rowInPath());
    }

    Future<ObjectNode> retryMatching(RoutingContext route) {
        Parameters given = Parameters.ofFilter(route, "limit", "force");
        return changeMatching(given.retry(), given);
    }

    Future<ObjectNode> discardMatching(RoutingContext route) {
        Parameters given = Parameters.ofFilter(route, "limit");
        if (given.filter().equals(RowFilter.ALL)) {
            throw new Problem(
                    ProblemCode.BAD_REQUEST, "Say which rows to discard, by queue, state, id, name, reason or before");
        }
        return changeMatching(OutboxRows.Action.DISCARD, given);
    }

    private Future<ObjectNode> changeMatching(OutboxRows.Action action, Parameters given) {
        return changes.apply(action, given.filter(), given.after(), given.limit(ROWS_CHANGED))
                .map(page -> report(action, page));
    }

    private Future<ObjectNode> changeOne(OutboxRows.Action action, RowKey key) {
        return find(key)
                .compose(found -> changes.apply(action, key))
                .compose(changed -> changed
                        ? Future.succeededFuture(report(action, new OutboxRows.Page(1, 0, null)))
                        : find(key)
                                .compose(row -> Future.failedFuture(
                                        whyNot(action, row.summary().state()))));
    }

    private Future<OutboxRows.Whole> find(RowKey key) {
        return browser.read(List.of(key))
                .map(rows -> rows.stream()
                        .findFirst()
                        .orElseThrow(() -> new Problem(
                                ProblemCode.UNKNOWN_ROW,
                                "The queue " + key.queue() + " has no row " + key.seq()
                                        + "; it may have been replayed")));
    }

    private static Problem whyNot(OutboxRows.Action action, RowState state) {
        if (action == OutboxRows.Action.RETRY && state == RowState.EXPIRED) {
            return new Problem(
                    ProblemCode.ROW_EXPIRED,
                    "The job is older than its queue's maxAge; only a forced retry delivers it");
        }
        if (action != OutboxRows.Action.DISCARD && state == RowState.PENDING) {
            return new Problem(ProblemCode.ROW_PENDING, "The row is already waiting for replay");
        }
        return new Problem(
                ProblemCode.ROW_IN_DOUBT,
                "The job may be in Redis or on its way there; try again once Redis has answered");
    }

    private static ObjectNode report(OutboxRows.Action action, OutboxRows.Page page) {
        if (page.changed() > 0) {
            LOG.info(
                    "An operator has {} {} of the outbox's rows",
                    action == OutboxRows.Action.DISCARD ? "discarded" : "retried",
                    page.changed());
        }
        return Json.object()
                .put("changed", page.changed())
                .put("skipped", page.skipped())
                .put("more", page.next() != null)
                .put("next", Parameters.cursorOf(page.next()));
    }
}
