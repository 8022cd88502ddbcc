package dev.forebay.http.server;

import dev.forebay.base.Deadline;
import dev.forebay.config.ServerConfig;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerRequest;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** One event loop's connections. A single periodic sweep enforces their deadlines, so a request sets no timer. */
public final class ConnectionWatch {
    /** Beyond the limit, this many connections get a reply that says so. The rest are closed unanswered. */
    private static final int MAX_SURPLUS = 128;

    private final ServerConfig config;
    private final Capacity capacity;
    private final IdentityHashMap<HttpConnection, ClientConnection> open = new IdentityHashMap<>();

    public ConnectionWatch(ServerConfig config, Capacity capacity) {
        this.config = config;
        this.capacity = capacity;
    }

    public long sweepMillis() {
        long shortest = Math.min(
                config.requestTimeout().toMillis(), config.idleTimeout().toMillis());
        return Math.max(10, Math.min(shortest / 4, 500));
    }

    public void watch(HttpConnection connection) {
        int excess = capacity.connectionOpened();
        ClientConnection client = new ClientConnection(connection, config, excess > 0);
        open.put(connection, client);
        // A reset is the client's affair, and not worth a line in the log.
        connection.exceptionHandler(reset -> {});
        connection.closeHandler(closed -> {
            open.remove(connection);
            capacity.connectionClosed();
            client.closed();
        });
        if (excess > MAX_SURPLUS) {
            client.abort();
        }
    }

    /** Null once the connection has closed. */
    @Nullable
    public ClientConnection of(HttpServerRequest request) {
        return open.get(request.connection());
    }

    public void sweep() {
        long now = Deadline.now();
        // Expiring a connection can remove it, so the overdue ones are listed first.
        open.values().stream().filter(client -> client.isOverdue(now)).toList().forEach(ClientConnection::expire);
    }
}
