package dev.forebay.history.operate;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.history.store.Content;
import dev.forebay.history.store.EventFilter;
import dev.forebay.history.store.EventStore;
import dev.forebay.history.store.JobLink;
import dev.forebay.history.store.Ref;
import dev.forebay.history.store.StoredEvent;
import dev.forebay.job.Status;
import dev.forebay.manage.JobManager;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds events, and what has become of their jobs. */
public record Search(Vertx vertx, EventStore store, QueueRegistry queues, JobManager jobs) {
    /** A recovered batch can have thousands. */
    private static final int MOST_JOBS_FOLLOWED = 200;

    /** The state is a store's own word, or else {@code gone}, {@code streamed}, {@code none} or {@code unknown}. */
    public record JobState(JobLink link, String state, ObjectNode details) {}

    public record Whole(StoredEvent event, Content content, List<JobState> jobs) {}

    /** Newest first. */
    public Future<EventStore.Page> list(EventFilter filter, int limit) {
        List<StoredEvent> found = new ArrayList<>();
        Walk walk = new Walk(store, filter, false, limit);
        return walk.run(vertx, events -> {
                    found.addAll(events);
                    return Future.succeededFuture(events.size());
                })
                .map(over -> new EventStore.Page(found, walk.next()));
    }

    /** The id of a batch's request gives its first event. */
    public Future<Optional<Whole>> show(Ref ref) {
        return store.search(EventFilter.ALL.only(ref), true, 1)
                .compose(page -> store.read(page.events()).compose(contents -> {
                    if (contents.isEmpty()) {
                        return Future.succeededFuture(Optional.empty());
                    }
                    StoredEvent event = page.events().get(0);
                    List<JobLink> links = event.summary().jobs();
                    List<Future<JobState>> states = IntStream.range(0, links.size())
                            .mapToObj(index -> index < MOST_JOBS_FOLLOWED
                                    ? stateOf(links.get(index), event.ref())
                                    : said(links.get(index), "unknown"))
                            .toList();
                    return Future.all(states)
                            .map(all -> Optional.of(
                                    new Whole(event, requireNonNull(contents.get(event.ref())), all.list())));
                }));
    }

    private Future<JobState> stateOf(JobLink link, Ref event) {
        Queue queue = queues.find(link.queue());
        if (queue == null || !queue.has(Feature.DURABLE)) {
            return said(link, queue == null ? "unknown" : "none");
        }

        String absent = !queue.has(Feature.CONSUMER_GROUPS)
                ? "gone"
                : link.was(Status.ENQUEUED) || link.was(Status.DEFERRED) || link.was(Status.DUPLICATE)
                        ? "streamed"
                        : "unknown";
        return jobs.find(queue, link.id())
                .compose(
                        found -> found.filter(job -> link.means(event, job.timestamp()))
                                .map(job -> Future.succeededFuture(new JobState(
                                        link,
                                        job.state(),
                                        job.details()
                                                .retain("attemptsMade", "processedOn", "finishedOn", "failedReason"))))
                                .orElseGet(() -> said(link, absent)),
                        failure -> said(link, "unknown"));
    }

    private static Future<JobState> said(JobLink link, String state) {
        return Future.succeededFuture(new JobState(link, state, Json.object()));
    }
}
