package dev.forebay.drain;

import dev.forebay.outbox.OutboxCounts.Work;
import dev.forebay.outbox.Surveys;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Tells every gateway which sleeping backlogs wait by policy and not for a fault, in one call a second for them all. It
 * takes over from a witness that has gone silent.
 */
final class Witness {
    private static final long EVERY_MILLIS = 1000;

    /** With the time to take over, this stays within the five seconds after which the rows count as late. */
    private static final long SILENT_MILLIS = 2500;

    private static final int CHANGES_PER_CALL = 1000;

    private final String id = UUID.randomUUID().toString();
    private final Surveys outbox;
    private long dueAt = Long.MIN_VALUE;
    private Future<?> last = Future.succeededFuture();

    Witness(Surveys outbox) {
        this.outbox = outbox;
    }

    /**
     * @param backlogs as the outbox last showed them, so a call that has failed is made up for
     * @param witnesses how many milliseconds ago each has vouched
     */
    void tick(long now, Collection<Work> backlogs, Map<String, Long> witnesses, Predicate<String> isHeld) {
        if (now < dueAt || !last.isComplete()) {
            return;
        }
        dueAt = now + EVERY_MILLIS;
        List<String> added = new ArrayList<>();
        List<String> withdrawn = new ArrayList<>();
        boolean vouchesForAny = false;
        for (Work work : backlogs) {
            String key = work.backlog().key();
            String witness = work.witness();
            if (id.equals(witness)) {
                vouchesForAny = true;
                if (!isHeld.test(key)) {
                    withdrawn.add(key);
                }
            } else if ((witness == null || witnesses.getOrDefault(witness, Long.MAX_VALUE) > SILENT_MILLIS)
                    && isHeld.test(key)) {
                added.add(key);
            }
        }
        if (vouchesForAny || !added.isEmpty()) {
            last = vouch(added, withdrawn);
        }
    }

    private Future<Void> vouch(List<String> added, List<String> withdrawn) {
        int adds = Math.min(added.size(), CHANGES_PER_CALL);
        int withdrawals = Math.min(withdrawn.size(), CHANGES_PER_CALL);
        return outbox.vouch(id, added.subList(0, adds), withdrawn.subList(0, withdrawals))
                .compose(done -> adds == added.size() && withdrawals == withdrawn.size()
                        ? Future.succeededFuture()
                        : vouch(added.subList(adds, added.size()), withdrawn.subList(withdrawals, withdrawn.size())));
    }
}
