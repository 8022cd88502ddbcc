package dev.forebay.history;

import dev.forebay.base.Deadline;
import dev.forebay.base.Periodic;
import dev.forebay.history.store.Gap;
import dev.forebay.history.store.Insert;
import dev.forebay.history.store.NewEvent;
import dev.forebay.history.store.RecordingStore;
import dev.forebay.metrics.Metrics;
import io.micrometer.core.instrument.Counter;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes what the recorder has taken, a batch at a time, on one event loop. It tries a batch until Postgres has it. */
public final class Writer {
    /** The longest that events gather for a batch. */
    public static final long GATHER_MILLIS = 100;

    private static final Logger LOG = LoggerFactory.getLogger(Writer.class);
    private static final long BATCH_BYTES = 4 << 20;
    /** Events that wait through garbage collections lengthen their pauses, so after a batch of this size the next comes sooner. */
    private static final long BUSY_BYTES = 256 << 10;

    private static final long BUSY_GATHER_MILLIS = 20;
    private static final long RETRY_MILLIS = 500;
    private static final long POLL_MILLIS = 5;

    private record Batch(List<Unwritten.Request> requests, int events, Insert insert) {}

    private final Vertx vertx;
    private final Recorder recorder;
    private final RecordingStore store;
    private final Runnable onRefusals;
    private final Counter recorded;
    private final Periodic loop;
    private @Nullable Batch batch;
    private boolean isBusy;
    private volatile @Nullable String fault;

    Writer(Vertx vertx, Recorder recorder, RecordingStore store, Metrics metrics, Runnable onRefusals) {
        this.vertx = vertx;
        this.recorder = recorder;
        this.store = store;
        this.onRefusals = onRefusals;
        this.recorded = metrics.counter("forebay.history.recorded", "Events written to history");
        this.loop = new Periodic(vertx, this::pauseMillis, this::write);
    }

    void start() {
        loop.start();
    }

    /** Gives true once all that has been taken so far is written, or false if that takes too long. */
    Future<Boolean> catchUp(long millis) {
        long target = recorder.unwritten.offered();
        long giveUpAt = Deadline.now() + millis;
        return Periodic.whileTrue(vertx, () -> {
                    if (recorder.unwritten.finished() >= target || Deadline.now() > giveUpAt) {
                        return Future.succeededFuture(false);
                    }
                    if (fault == null) {
                        loop.hurry(0);
                    }
                    return vertx.timer(POLL_MILLIS).map(true);
                })
                .map(over -> recorder.unwritten.finished() >= target);
    }

    /** Safe on any thread. */
    HistoryStatus status() {
        return new HistoryStatus((long) recorded.count(), recorder.gaps.total(), recorder.unwritten.events(), fault);
    }

    private long pauseMillis() {
        if (fault != null) {
            return RETRY_MILLIS;
        }
        return recorder.unwritten.bytes() >= BATCH_BYTES ? 0 : isBusy ? BUSY_GATHER_MILLIS : GATHER_MILLIS;
    }

    private Future<?> write() {
        if (batch != null) {
            return send(batch);
        }
        List<Unwritten.Request> requests = recorder.unwritten.first(BATCH_BYTES);
        isBusy = requests.stream().mapToLong(Unwritten.Request::size).sum() >= BUSY_BYTES;
        return requests.isEmpty()
                ? Future.succeededFuture()
                : vertx.executeBlocking(() -> pack(requests), false).compose(this::send);
    }

    private Batch pack(List<Unwritten.Request> requests) {
        List<NewEvent> events = new ArrayList<>(requests.size());
        for (Unwritten.Request request : requests) {
            try {
                events.addAll(request.make().get());
            } catch (RuntimeException | StackOverflowError bug) {
                // One request must not keep all later ones out.
                LOG.error("A request could not be recorded", bug);
                recorder.gaps.note(
                        request.source(),
                        Gap.Cause.INTERNAL_ERROR,
                        request.receivedAt(),
                        request.receivedAt(),
                        request.events());
            }
        }
        return new Batch(requests, events.size(), new Insert(events));
    }

    private Future<?> send(Batch packed) {
        batch = packed;
        return store.write(packed.insert()).onComplete(written -> finish(packed), this::failed);
    }

    private void finish(Batch written) {
        batch = null;
        recorded.increment(written.events());
        recorder.unwritten.finish(written.requests().size());
        if (written.requests().stream().anyMatch(Unwritten.Request::isRefusal)) {
            onRefusals.run();
        }
        if (fault != null) {
            LOG.info("History is being written again");
        }
        fault = null;
    }

    private void failed(Throwable failure) {
        if (fault == null) {
            LOG.warn(
                    "History cannot be written, so events wait in memory while there is room: {}",
                    failure.getMessage());
        }
        fault = String.valueOf(failure.getMessage());
    }
}
