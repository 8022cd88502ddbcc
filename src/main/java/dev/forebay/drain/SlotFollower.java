package dev.forebay.drain;

import dev.forebay.outbox.GroupStore;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;

/** Tells the outbox, before it chooses one backlog's next batch, which groups have filled up or have a slot again. */
final class SlotFollower {
    /** More than the events that BullMQ keeps by default, unless they are large. The next turn goes on from there. */
    private static final int MOST_PAGES = 20;

    private final DrainContext drain;
    private final Queue queue;
    private final String key;
    private boolean anyTaken;
    private boolean isBehind;

    SlotFollower(DrainContext drain, Queue queue, String key) {
        this.drain = drain;
        this.queue = queue;
        this.key = key;
    }

    Future<Void> catchUp() {
        isBehind = false;
        GroupStore groups = drain.groups();
        return groups == null || queue.config().release().groups() == null
                ? Future.succeededFuture()
                : catchUp(groups, MOST_PAGES);
    }

    void batchClosed() {
        isBehind = true;
    }

    /** Saves the slots of a backlog's last batch, since only saved ones are ever checked. */
    void finish() {
        if (isBehind) {
            catchUp();
        }
    }

    /** Whether the end of a job in Redis may let a row go. */
    boolean anyTaken() {
        return anyTaken;
    }

    private Future<Void> catchUp(GroupStore groups, int pages) {
        return drain.redis().freeSlots(queue).compose(changes -> {
            anyTaken = changes.anyTaken();
            Future<Void> saved =
                    changes.groups().isEmpty() ? Future.succeededFuture() : groups.saveSlots(key, changes.groups());
            return changes.hasMore() && pages > 1 ? saved.compose(done -> catchUp(groups, pages - 1)) : saved;
        });
    }
}
