package dev.forebay.history;

import dev.forebay.base.Periodic;
import dev.forebay.history.store.Gap;
import dev.forebay.history.store.GapStore;
import dev.forebay.history.store.RecordingStore;
import dev.forebay.history.store.Tables;
import dev.forebay.services.Services;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the writer, saves the gaps, and keeps history within its limits. It lives on one event loop. */
public final class Keeper {
    private static final Logger LOG = LoggerFactory.getLogger(Keeper.class);
    private static final long BEAT_MILLIS = 1000;
    /** An event reaches the recorder once the stores have answered, which can be this long after its arrival. */
    private static final long ANSWER_MILLIS = 3000;

    private static final long CATCH_UP_MILLIS = 2000;

    private final UUID id = UUID.randomUUID();
    private final Vertx vertx;
    private final Context loop;
    private final Services services;
    private final Recorder recorder;
    private final RecordingStore store;
    private final GapStore gaps;
    private final Writer writer;
    private final Periodic beats;
    private final long startedAt;
    private Future<?> saving = Future.succeededFuture();
    private boolean hasBeaten;
    private boolean mayBeOverCap = true;

    public Keeper(Vertx vertx, Services services, Recorder recorder, Tables tables) {
        this.vertx = vertx;
        this.loop = vertx.getOrCreateContext();
        this.services = services;
        this.recorder = recorder;
        this.store = new RecordingStore(tables);
        this.gaps = new GapStore(tables);
        this.writer = new Writer(vertx, recorder, store, services.metrics(), () -> mayBeOverCap = true);
        this.beats = new Periodic(vertx, () -> hasBeaten ? BEAT_MILLIS : Writer.GATHER_MILLIS, this::saveGaps);
        this.startedAt = services.clock().epochMillis();
    }

    /** Completes after the first sign of life, whether or not Postgres has taken it. */
    public Future<?> start() {
        writer.start();
        new Periodic(vertx, () -> BEAT_MILLIS, this::evict).start();
        new Periodic(vertx, services.intervals()::purge, store::expire).start();
        return beats.run();
    }

    /** Waits a moment for Postgres to have all that this gateway knows, and gives whether it has. */
    public Future<Boolean> catchUp() {
        return writer.catchUp(CATCH_UP_MILLIS)
                .compose(isWritten -> isWritten && recorder.gaps.unsaved().isEmpty()
                        ? Future.succeededFuture(true)
                        : saveGaps().map(isWritten));
    }

    /** Safe on any thread. */
    public HistoryStatus status() {
        return writer.status();
    }

    /** Writes what is left, and says that this gateway's silence will hide nothing. Safe on any thread. */
    public Future<?> stop() {
        Promise<Void> stopped = Promise.promise();
        loop.runOnContext(now -> {
            beats.stop();
            catchUp()
                    .compose(isWritten -> isWritten
                            ? saving.transform(saved -> gaps.delete(id)).<Void>mapEmpty()
                            : Future.succeededFuture())
                    .onComplete(stopped);
        });
        return stopped.future();
    }

    /** One at a time, so that no older figure replaces a newer. */
    private Future<?> saveGaps() {
        if (!saving.isComplete()) {
            return saving.compose(saved -> saveGaps().mapEmpty());
        }
        long now = services.clock().epochMillis();
        long writtenUpTo = recorder.unwritten.oldestOr(now);
        List<Gap> unsaved = recorder.gaps.unsaved();
        Gap ifSilent = new Gap(
                id, null, Gap.Cause.GATEWAY_SILENT, Math.max(startedAt, writtenUpTo - ANSWER_MILLIS), null, null);
        saving = gaps.save(
                        Stream.concat(unsaved.stream(), Stream.of(ifSilent)).toList(),
                        recorder.longestKeep(),
                        now - writtenUpTo)
                .andThen(saved -> {
                    if (saved.succeeded()) {
                        hasBeaten = true;
                        recorder.gaps.saved(unsaved);
                    }
                });
        return saving;
    }

    private Future<?> evict() {
        if (!mayBeOverCap) {
            return Future.succeededFuture();
        }
        mayBeOverCap = false;
        return Periodic.whileTrue(
                        vertx,
                        () -> store.evict(recorder.config.refused().maxSize()).map(step -> {
                            step.filter(gone -> gone.events() > 0)
                                    .ifPresent(gone -> recorder.gaps.note(
                                            gone.source().isEmpty() ? null : gone.source(),
                                            Gap.Cause.REFUSALS_EVICTED,
                                            gone.since(),
                                            gone.until(),
                                            gone.events()));
                            return step.isPresent();
                        }))
                .onFailure(failure -> {
                    mayBeOverCap = true;
                    LOG.debug("Refusals were not evicted: {}", failure.getMessage());
                });
    }
}
