package dev.forebay.outbox.postgres.connection;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Deadline;
import dev.forebay.outbox.Outbox;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.net.NetClientOptions;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import io.vertx.pgclient.spi.PgDriver;
import io.vertx.sqlclient.spi.connection.ConnectionContext;
import io.vertx.sqlclient.spi.connection.ConnectionFactory;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One connection. It has a factory of its own, since closing that is the client's only way to end a handshake, or a
 * connection to a server that does not answer.
 */
final class Session {
    private static final long CHECK_MILLIS = 2000;

    /** A call may have to wait for a check, so those of a far server take no more than this part of the time. */
    private static final int CHECK_SHARE = 100;

    private static final long GOODBYE_MILLIS = 1000;

    final long openedAt = Deadline.now();
    long usedAt = openedAt;

    private final Vertx vertx;
    private final ConnectionFactory<PgConnectOptions> sockets;
    private @Nullable PgConnection connection;
    private long checkDueAt;
    private boolean ending;

    Session(Vertx vertx) {
        this.vertx = vertx;
        this.sockets = PgDriver.INSTANCE.createConnectionFactory(vertx, new NetClientOptions());
    }

    Future<Void> open(PgConnectOptions options) {
        ContextInternal context = ((ContextInternal) vertx.getOrCreateContext()).unwrap();
        return sockets.connect(context, options).map(socket -> {
            PgConnection opened = PgConnection.cast(PgDriver.INSTANCE.wrapConnection(context, sockets, socket));
            socket.init((ConnectionContext) opened);
            // The call under way fails with the same cause, which the client would also print.
            connection = opened.exceptionHandler(cause -> {});
            return null;
        });
    }

    PgConnection connection() {
        return requireNonNull(connection);
    }

    /** Fails on a standby, and on a primary that has been made read-only. */
    Future<Void> checkWritable() {
        long start = Deadline.now();
        return connection().query("SHOW transaction_read_only").execute().compose(rows -> {
            long now = Deadline.now();
            checkDueAt = now + Math.max(CHECK_MILLIS, Math.min(CHECK_SHARE * (now - start), 10 * CHECK_MILLIS));
            return "off".equals(rows.iterator().next().getString("transaction_read_only"))
                    ? Future.succeededFuture()
                    : Future.failedFuture(new IOException("the server is read-only"));
        });
    }

    boolean isCheckDue(long now) {
        return now >= checkDueAt;
    }

    /** Stops the statement first, or backends that wait for a lock or a standby would pile up on the server. */
    void cancelAndClose() {
        if (!ending) {
            ending = true;
            Deadline.within(vertx, Outbox.CONNECT_MILLIS, connection().cancelRequest())
                    .onComplete(sent -> hangUp());
        }
    }

    void close() {
        if (!ending) {
            ending = true;
            hangUp();
        }
    }

    private void hangUp() {
        if (connection == null) {
            sockets.close();
        } else {
            Deadline.within(vertx, GOODBYE_MILLIS, connection.close()).onComplete(said -> sockets.close());
        }
    }
}
