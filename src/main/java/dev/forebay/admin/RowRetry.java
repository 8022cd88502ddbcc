package dev.forebay.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.forebay.base.Clock;
import dev.forebay.config.Config;
import dev.forebay.history.operate.Renames;
import dev.forebay.http.api.Problem;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.OutboxRows.Action;
import dev.forebay.outbox.OutboxRows.Details;
import dev.forebay.outbox.OutboxRows.Routed;
import dev.forebay.outbox.OutboxRows.RowKey;
import dev.forebay.outbox.OutboxRows.Whole;
import dev.forebay.outbox.RowState;
import dev.forebay.routing.Evaluator;
import dev.forebay.routing.RouteRetry;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request's retry. A row that holds an event in place of a job is routed again, unless it is wanted raw. */
final class RowRetry {
    /** Expressions can be slow, so a request leaves the rest of its page to the next one after this long. */
    private static final long REQUEST_MILLIS = 2000;

    /** The evaluator turns away work that has waited long, so no turn on it may take much more. */
    private static final long TURN_MILLIS = 100;

    /** A row's error can be far larger than its data, and telling history of its job takes two round trips. */
    private static final int ROWS_PER_TURN = 32;

    /** What all retries share. */
    record Means(
            RetryCheck check,
            Supplier<Config> config,
            Evaluator evaluator,
            Clock clock,
            @Nullable Renames history) {}

    /**
     * What a change of some rows has come to.
     *
     * @param handled how many of the rows, from the first, it got to
     * @param routed those of the changed rows whose route ran again
     * @param raw those that went without it
     */
    record Tally(int handled, int changed, int routed, int raw, Map<RowKey, Problem> refusals) {}

    private final Means means;
    private final OutboxRows store;
    private final Action action;
    private final List<RowState> states;
    private final Consumer<OutboxRows.Summary> onTaken;
    private final long deadline;
    private final Map<RowKey, Problem> refusals = new HashMap<>();
    private int routed;

    /** {@code onTaken} hears of each row just before it is changed. */
    RowRetry(
            Means means, OutboxRows store, Action action, List<RowState> states, Consumer<OutboxRows.Summary> onTaken) {
        this.onTaken = onTaken;
        this.means = means;
        this.store = store;
        this.action = action;
        this.states = states;
        this.deadline = means.clock().monotonicMillis() + REQUEST_MILLIS;
    }

    /** Only a row that it has seen is changed, so that no event is taken for a job. */
    Future<Tally> run(List<RowKey> keys, boolean raw) {
        return store.describe(keys)
                .compose(rows -> means.check()
                        .refusalsOf(rows, action == Action.FORCED_RETRY)
                        .compose(refused -> {
                            refusals.putAll(refused);
                            Map<RowKey, Details> taken = rows.stream()
                                    .filter(row -> states.contains(row.summary().state())
                                            && !refused.containsKey(
                                                    row.summary().key()))
                                    .collect(toMap(row -> row.summary().key(), row -> row));
                            return retry(keys, taken, raw);
                        }));
    }

    private Future<Tally> retry(List<RowKey> keys, Map<RowKey, Details> taken, boolean raw) {
        List<OutboxRows.Summary> events = keys.stream()
                .map(taken::get)
                .filter(row -> row != null && RouteRetry.isNeededBy(row))
                .map(Details::summary)
                .toList();
        if (raw) {
            List<RowKey> asTheyAre =
                    events.stream().map(OutboxRows.Summary::key).toList();
            events.forEach(onTaken);
            return store.apply(action, states, asTheyAre).compose(count -> retryJobs(keys, taken, count));
        }
        return route(events)
                .map(left -> left.isEmpty()
                        ? keys
                        : keys.subList(0, keys.indexOf(left.get(0).key())))
                .compose(handled -> retryJobs(handled, taken, 0));
    }

    private Future<Tally> retryJobs(List<RowKey> handled, Map<RowKey, Details> taken, int raw) {
        List<RowKey> jobs = handled.stream()
                .filter(key -> taken.containsKey(key) && !RouteRetry.isNeededBy(taken.get(key)))
                .toList();
        Map<RowKey, Problem> refused =
                handled.stream().filter(refusals::containsKey).collect(toMap(key -> key, refusals::get));
        jobs.forEach(key -> onTaken.accept(requireNonNull(taken.get(key)).summary()));
        return store.apply(action, states, jobs)
                .map(count -> new Tally(handled.size(), count + routed + raw, routed, raw, refused));
    }

    /** Gives the rows for which the time did not last. The first is never among them. */
    private Future<List<OutboxRows.Summary>> route(List<OutboxRows.Summary> events) {
        if (events.isEmpty()) {
            return Future.succeededFuture(events);
        }
        List<RowKey> page = RowExport.firstThatFit(events.subList(0, Math.min(events.size(), ROWS_PER_TURN)));
        return store.read(page)
                .compose(rows -> means.evaluator().run(() -> takeTurn(page, rows)))
                .compose(turn -> save(turn, events).map(events.subList(turn.handled, events.size())))
                .compose(left ->
                        means.clock().monotonicMillis() < deadline ? route(left) : Future.succeededFuture(left));
    }

    /** What some rows' routes have made of them. */
    private static final class Turn {
        final Map<RowKey, Routed> jobs = new HashMap<>();
        final Map<RowKey, String> errors = new HashMap<>();
        final Map<RowKey, Problem> refusals = new HashMap<>();
        final Map<RowKey, Renames.Rename> renames = new HashMap<>();
        int handled;
        long madeBytes;

        void add(Details row, RouteRetry.Result result) {
            RowKey key = row.summary().key();
            if (result instanceof RouteRetry.Made made) {
                jobs.put(key, new Routed(made.queue(), made.job()));
                madeBytes += made.job().size();
                Renames.Rename rename = new Renames.Rename(row.summary().id(), made.queue(), made.job());
                if (rename.matters()) {
                    renames.put(key, rename);
                }
            } else if (result instanceof RouteRetry.Refused refused) {
                refusals.put(key, RetryCheck.refusalFor(refused));
                if (refused.error() != null && !refused.error().equals(row.error())) {
                    errors.put(key, refused.error());
                }
            }
        }
    }

    private Turn takeTurn(List<RowKey> page, List<Whole> rows) {
        Map<RowKey, Whole> byKey =
                rows.stream().collect(toMap(row -> row.details().summary().key(), row -> row));
        RouteRetry routes = new RouteRetry(means.config().get());
        long end = means.clock().monotonicMillis() + TURN_MILLIS;
        Turn turn = new Turn();
        do {
            Whole row = byKey.get(page.get(turn.handled++));
            // Another retry may have come in between.
            if (row != null && RouteRetry.isNeededBy(row.details())) {
                turn.add(row.details(), routes.run(row));
            }
        } while (turn.handled < page.size()
                && turn.madeBytes < RowExport.PAGE_BYTES
                && means.clock().monotonicMillis() < end);
        return turn;
    }

    private Future<Void> save(Turn turn, List<OutboxRows.Summary> events) {
        refusals.putAll(turn.refusals);
        return tellHistory(turn)
                .compose(told -> {
                    events.stream()
                            .filter(row -> turn.jobs.containsKey(row.key()))
                            .forEach(onTaken);
                    return store.retryAs(action, states, turn.jobs);
                })
                .compose(count -> {
                    routed += count;
                    return store.replaceErrors(turn.errors).mapEmpty();
                });
    }

    /** A row whose job an erasure could not find stays parked. */
    private Future<?> tellHistory(Turn turn) {
        return means.history() == null
                ? Future.succeededFuture()
                : means.history().note(turn.renames.values()).otherwise(failure -> {
                    turn.jobs.keySet().removeAll(turn.renames.keySet());
                    turn.renames.keySet().forEach(key -> refusals.put(key, RetryCheck.historyUnavailable(failure)));
                    return null;
                });
    }
}
