package dev.forebay.audit;

import dev.forebay.base.Deadline;
import dev.forebay.base.Periodic;
import dev.forebay.config.AuditConfig;
import dev.forebay.outbox.AuditStore;
import dev.forebay.services.Services;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and stores records, and deletes them when their time is up. It works on the event loop that makes it, for any other. */
public final class Audit {
    private static final Logger LOG = LoggerFactory.getLogger(Audit.class);
    private static final int IDS_LOGGED = 20;
    private static final int PURGED_AT_ONCE = 1000;

    /** Lists leave out what is overdue, so the purge can come this much less often than that of rows. */
    private static final int PURGE_PAUSES = 12;

    private static final long CATCH_UP_MILLIS = 2000;

    private final Vertx vertx;
    private final Context home;
    private final Services services;
    private final AuditConfig config;
    private final Executor log;
    private final AuditStore store;
    private final Writer writer;

    /** {@code log} runs what writes a line, since a client can make changes faster than an event loop should log them. */
    public Audit(Vertx vertx, Services services, AuditConfig config, BooleanSupplier isPostgresDown, Executor log) {
        this.vertx = vertx;
        this.home = vertx.getOrCreateContext();
        this.services = services;
        this.config = config;
        this.log = log;
        this.store = services.destinations().connect(vertx, "audit", 1).audit();
        AuditStore spare = services.spare() == null
                ? null
                : services.spare().connect(vertx, "audit", 1).audit();
        this.writer = new Writer(vertx, services, store, spare, isPostgresDown);
        new Periodic(
                        vertx,
                        () -> PURGE_PAUSES * services.intervals().purge(),
                        () -> isPostgresDown.getAsBoolean() ? Future.succeededFuture() : purge())
                .start();
    }

    /** Succeeds once the record is stored, or is not worth waiting for any longer. */
    public Future<Void> keep(AuditRecord record) {
        log.execute(() -> LOG.info("{}", record.toJson(IDS_LOGGED)));
        AuditStore.Entry entry = new AuditStore.Entry(record.ref(), record.toJson(Integer.MAX_VALUE));
        return Deadline.within(vertx, Writer.PATIENCE_MILLIS, atHome(() -> writer.add(entry)))
                .otherwiseEmpty();
    }

    /** Tries to store this gateway's records, and gives the number that are still only in its memory. */
    public Future<Integer> catchUp() {
        return atHome(() -> Deadline.within(vertx, CATCH_UP_MILLIS, writer.flush())
                .otherwiseEmpty()
                .map(tried -> writer.unwritten()));
    }

    /** The records before this are overdue. */
    public UUID oldestKept() {
        return AuditStore.boundAt(services.clock().epochMillis() - config.keep().toMillis());
    }

    private Future<Void> purge() {
        return Periodic.whileTrue(
                        vertx, () -> store.purge(oldestKept(), PURGED_AT_ONCE).map(count -> count == PURGED_AT_ONCE))
                .onFailure(cause -> LOG.warn("Overdue audit records were not deleted: {}", cause.getMessage()));
    }

    /** The result comes on the caller's event loop. */
    private <T> Future<T> atHome(Supplier<Future<T>> work) {
        Context caller = Vertx.currentContext();
        Context back = caller == null ? home : caller;
        Promise<T> result = Promise.promise();
        home.runOnContext(turn -> work.get().onComplete(done -> back.runOnContext(returned -> result.handle(done))));
        return result.future();
    }
}
