package dev.forebay.http.server;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Deadline;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.yaml.Units;
import dev.forebay.http.api.Problem;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import org.jspecify.annotations.Nullable;

/** One connection, and the time by which its client has to make its next move. */
final class ClientConnection {
    /** Closing with input unread resets the connection, which can destroy a reply on its way. */
    private static final long LINGER_MILLIS = 2000;

    private final HttpConnection connection;
    private final ServerConfig config;
    private final boolean surplus;
    private long deadline;
    private boolean closing;
    private @Nullable Exchange exchange;

    /** A surplus connection is one beyond the limit, kept just long enough to be told so. */
    ClientConnection(HttpConnection connection, ServerConfig config, boolean surplus) {
        this.connection = connection;
        this.config = config;
        this.surplus = surplus;
        allow(surplus ? LINGER_MILLIS : config.idleTimeout().toMillis());
    }

    boolean isClosing() {
        return closing;
    }

    void awaitBody(Exchange begun) {
        exchange = begun;
        allow(config.requestTimeout().toMillis());
    }

    /** The client has no deadline while it waits for us, since the calls to the stores have their own. */
    void awaitReply() {
        deadline = Long.MAX_VALUE;
    }

    /** This also bounds a client that reads no replies, since Vert.x then passes on no more of its requests. */
    void awaitNextRequest() {
        exchange = null;
        allow(config.idleTimeout().toMillis());
    }

    /** Serves no further request, and gives the client a moment to finish sending this one. */
    void linger() {
        closing = true;
        allow(LINGER_MILLIS);
    }

    /** Closes once the replies are written. */
    void close() {
        closing = true;
        awaitNextRequest();
        connection.close();
    }

    /** Closes at once. Vert.x's own close waits for pending writes, which never end if the client does not read. */
    @SuppressWarnings("FutureReturnValueIgnored") // The close handler does what follows.
    void abort() {
        closing = true;
        ((ConnectionBase) connection).channelHandlerContext().close();
    }

    boolean isOverdue(long now) {
        return now >= deadline;
    }

    void expire() {
        if (exchange != null && !exchange.isAnswered()) {
            String limit = Units.describe(config.requestTimeout());
            exchange.refuseAndClose(
                    new Problem(Problem.Code.REQUEST_TIMEOUT, "The body did not arrive within " + limit));
        } else {
            abort();
        }
    }

    void closed() {
        closing = true;
        if (exchange != null) {
            exchange.abandon();
        }
    }

    /** False once a pipelined request has taken the exchange's place. */
    boolean isServing(Exchange candidate) {
        return candidate.equals(exchange);
    }

    boolean isSurplus() {
        return surplus;
    }

    Exchange exchange() {
        return requireNonNull(exchange);
    }

    private void allow(long millis) {
        deadline = Deadline.now() + millis;
    }
}
