package dev.forebay.drain;

import dev.forebay.job.StoredJob;
import dev.forebay.outbox.BatchSelector;
import dev.forebay.outbox.ReplayLog.Batch;
import dev.forebay.outbox.ReplayLog.Position;
import dev.forebay.queue.Queue;
import dev.forebay.redis.BatchLimits;
import dev.forebay.redis.ReplayTarget;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;

/**
 * Opens a batch in the outbox, sends it, and closes it with Redis's results. A cycle gives nothing if it could not open
 * or close its batch, because the backlog had changed meanwhile.
 */
record BatchCycle(
        DrainContext drain, Queue queue, String key, BatchSelector selector, ReleaseOrder order, BatchSender sender) {
    /** {@code position} is where the batch has left the backlog. */
    record Closed(BatchResults results, Position position) {}

    private static final Future<Optional<Closed>> OUTDATED = Future.succeededFuture(Optional.empty());

    /** Takes rows that were read at that position. */
    Future<Optional<Closed>> run(Position at, int ceiling, List<StoredJob> rows) {
        List<Long> seqs = rows.stream().map(StoredJob::seq).toList();
        boolean onlySettles = ceiling == BatchSender.SETTLE_ONLY;
        return drain.outbox().open(queue, key, at.revision(), onlySettles, seqs).compose(opened -> {
            if (opened.isEmpty()) {
                return openThenRead(ceiling, onlySettles, seqs);
            }
            if (!onlySettles) {
                order.readAhead(at, seqs, BatchLimits.bytes(drain.redis().nodeOf(queue)));
            }
            return send(opened.get(), ceiling, rows);
        });
    }

    /** Closes a batch that was found open. The rows that Redis lacks stay for the next one. */
    Future<Optional<Closed>> settle(Batch open) {
        return drain.outbox().confirm(key, open).compose(isOpen -> isOpen ? readAndSettle(open) : OUTDATED);
    }

    private Future<Optional<Closed>> readAndSettle(Batch open) {
        return selector.rowsOf(key, open).compose(rows -> sender.settle(open).compose(sent -> close(open, rows, sent)));
    }

    /** A stream of cancels would win every race for the revision. Nothing changes the rows of a batch that is open. */
    private Future<Optional<Closed>> openThenRead(int ceiling, boolean onlySettles, List<Long> seqs) {
        return drain.outbox()
                .open(queue, key, null, onlySettles, seqs)
                .compose(opened -> opened.isEmpty()
                        ? OUTDATED
                        : selector.rows(key, seqs, !onlySettles, Long.MAX_VALUE)
                                .compose(rows -> send(opened.get(), ceiling, rows)));
    }

    private Future<Optional<Closed>> send(Batch batch, int ceiling, List<StoredJob> rows) {
        return sender.send(batch, ceiling, rows).compose(sent -> close(batch, rows, sent));
    }

    private Future<Optional<Closed>> close(Batch batch, List<StoredJob> rows, BatchSender.Sent sent) {
        if (sent.result() instanceof ReplayTarget.Stale stale) {
            return drain.outbox().renumber(key, batch, stale.highestNumber()).map(Optional.empty());
        }
        BatchResults results = new BatchResults(queue, drain.redis().nodeOf(queue), rows, sent);
        boolean allTaken = results.taken.size() == batch.rows().size();
        return drain.outbox()
                .close(queue, key, batch, results.taken, results.requeued.size(), results.kept)
                .map(closed -> closed.map(position -> {
                    sender.closed(batch);
                    if (!allTaken) {
                        order.dropReadAhead();
                    }
                    return new Closed(results, position);
                }));
    }
}
