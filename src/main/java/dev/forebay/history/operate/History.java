package dev.forebay.history.operate;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Periodic;
import dev.forebay.history.Keeper;
import dev.forebay.history.Recorder;
import dev.forebay.history.store.ErasureStore;
import dev.forebay.history.store.EventStore;
import dev.forebay.history.store.GapStore;
import dev.forebay.history.store.Tables;
import dev.forebay.intake.Intake;
import dev.forebay.intake.Intakes;
import dev.forebay.manage.Managers;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.combined.CombinedRows;
import dev.forebay.redis.RedisLinks;
import dev.forebay.routing.Evaluator;
import dev.forebay.routing.Splits;
import dev.forebay.services.Services;
import dev.forebay.tenant.Tenants;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All of history that lives on the admin port's event loop. */
public record History(Keeper keeper, GapStore gaps, Search search, Replay.Parts replays, Eraser eraser) {
    /** {@code connect} gives tables on connections of their own, for a role. */
    public static History open(
            Vertx vertx,
            Services services,
            Recorder recorder,
            Function<String, Tables> connect,
            Intakes intakes,
            Splits splits,
            Tenants tenants) {
        Tables tables = connect.apply("history-admin");
        EventStore events = new EventStore(tables);
        OutboxRows main = services.destinations().connect(vertx, "erase", 1).rows();
        OutboxRows rows = services.spare() == null
                ? main
                : new CombinedRows(
                        main, services.spare().connect(vertx, "erase", 1).rows(), null);
        ErasureStore erasures = new ErasureStore(tables);
        AtomicReference<@Nullable Intake> intake = new AtomicReference<>();
        return new History(
                new Keeper(vertx, services, recorder, connect.apply("history")),
                new GapStore(tables),
                new Search(
                        vertx,
                        events,
                        services.queues(),
                        Managers.open(vertx, services).jobs()),
                new Replay.Parts(
                        vertx,
                        services,
                        events,
                        erasures,
                        () -> requireNonNull(intake.updateAndGet(open -> open == null ? intakes.open(vertx) : open)),
                        splits,
                        tenants,
                        new Evaluator(services.clock())),
                new Eraser(
                        vertx,
                        events,
                        erasures,
                        new JobEraser(vertx, services.queues(), rows, new RedisLinks(vertx, services.redis()))));
    }

    public Renames renames() {
        return new Renames(replays.vertx(), replays.store(), keeper);
    }

    /** See {@link Keeper#start}. */
    public Future<?> start() {
        new Periodic(replays.vertx(), replays.services().intervals()::purge, eraser::finishEarlier).start();
        return keeper.start();
    }
}
