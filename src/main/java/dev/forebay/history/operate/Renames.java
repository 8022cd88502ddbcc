package dev.forebay.history.operate;

import dev.forebay.base.Periodic;
import dev.forebay.history.Keeper;
import dev.forebay.history.store.EventFilter;
import dev.forebay.history.store.EventStore;
import dev.forebay.history.store.Ref;
import dev.forebay.history.store.StoredEvent;
import dev.forebay.job.Job;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Tells history of the jobs that a retry of their route has made harder to recognise, so that they can still be erased. */
public record Renames(Vertx vertx, EventStore store, Keeper keeper) {
    /** A job as its route has now made it, and the id that its parked row had. */
    public record Rename(String oldId, Queue queue, Job job) {
        /** Otherwise the job is found as its row was. */
        public boolean matters() {
            return !job.id().equals(oldId)
                    || job.options().timestampOr(0) != 0
                    || job.options().isDeduplicated();
        }
    }

    /** A row's arrival is that of its event, so only the events of one millisecond are searched. */
    public Future<?> note(Collection<Rename> renames) {
        if (renames.isEmpty()) {
            return Future.succeededFuture();
        }
        Iterator<Map.Entry<Long, List<Rename>>> byArrival = renames.stream()
                .collect(Collectors.groupingBy(rename -> rename.job().arrivedAt()))
                .entrySet()
                .iterator();
        return keeper.catchUp()
                .compose(caughtUp -> !caughtUp
                        ? Future.failedFuture("history is behind")
                        : Periodic.whileTrue(vertx, () -> {
                            Map.Entry<Long, List<Rename>> arrived = byArrival.next();
                            EventFilter filter = EventFilter.ALL
                                    .laterThan(Ref.before(arrived.getKey()))
                                    .earlierThan(Ref.before(arrived.getKey() + 1));
                            return new Walk(store, filter, true, Integer.MAX_VALUE)
                                    .run(
                                            vertx,
                                            events -> store.note(notesOf(events, arrived.getValue()))
                                                    .map(events.size()))
                                    .map(noted -> byArrival.hasNext());
                        }));
    }

    private static List<EventStore.Replayed> notesOf(List<StoredEvent> events, List<Rename> renames) {
        Map<String, List<Rename>> byOldId = renames.stream().collect(Collectors.groupingBy(Rename::oldId));
        return events.stream()
                .map(event -> new EventStore.Replayed(
                        event,
                        event.summary().jobs().stream()
                                .flatMap(link -> byOldId.getOrDefault(link.id(), List.of()).stream()
                                        .filter(rename -> rename.queue().name().equals(link.queue()))
                                        .map(rename -> link.retriedAs(rename.job())))
                                .distinct()
                                .filter(link -> !event.summary().jobs().contains(link))
                                .toList(),
                        null,
                        null,
                        null))
                .filter(note -> !note.jobs().isEmpty())
                .toList();
    }
}
