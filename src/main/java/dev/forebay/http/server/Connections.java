package dev.forebay.http.server;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Deadline;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.yaml.Units;
import dev.forebay.http.api.Problem;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;

/** One event loop's connections. A single periodic sweep enforces their deadlines, so a request sets no timer. */
public final class Connections {
    /** Beyond the limit, this many connections get a reply that says so. The rest are closed unanswered. */
    private static final int MAX_SURPLUS = 128;

    private static final int MAX_REQUEST_LINE = 8 * 1024;
    private static final int MAX_HEADERS_SIZE = 32 * 1024;
    private static final int MAX_CHUNK_SIZE = 64 * 1024;

    private final ServerConfig config;
    private final Capacity capacity;
    private final Observers observers;
    private final IdentityHashMap<HttpConnection, ClientConnection> open = new IdentityHashMap<>();
    private long shortages;

    public Connections(ServerConfig config, Capacity capacity, Observers observers) {
        this.config = config;
        this.capacity = capacity;
        this.observers = observers;
    }

    /** A server that is yet to listen. Whatever {@code dispatch} throws fails its exchange. */
    public HttpServer newServer(Vertx vertx, Consumer<Exchange> dispatch) {
        HttpServerOptions options = new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setPerFrameWebSocketCompressionSupported(false)
                .setPerMessageWebSocketCompressionSupported(false)
                .setMaxInitialLineLength(MAX_REQUEST_LINE)
                .setMaxHeaderSize(MAX_HEADERS_SIZE)
                .setMaxChunkSize(MAX_CHUNK_SIZE);
        if (config.tls() != null) {
            options.setSsl(true).setKeyCertOptions(config.tls().identity());
        }
        long shortestTimeout = Math.min(
                config.requestTimeout().toMillis(), config.idleTimeout().toMillis());
        vertx.setPeriodic(Math.max(10, Math.min(shortestTimeout / 4, 250)), timer -> sweep());
        return vertx.createHttpServer(options)
                .connectionHandler(this::watch)
                .requestHandler(request -> serve(request, dispatch))
                .invalidRequestHandler(request -> serve(request, exchange -> exchange.refuseAndClose(flawOf(request))));
    }

    public Exchange exchangeOf(RoutingContext route) {
        return requireNonNull(open.get(route.request().connection())).exchange();
    }

    private void serve(HttpServerRequest request, Consumer<Exchange> dispatch) {
        ClientConnection connection = open.get(request.connection());
        if (connection == null || connection.isClosing()) {
            return;
        }
        Exchange exchange = new Exchange(request, connection, capacity, observers);
        exchange.begin();
        if (connection.isSurplus()) {
            exchange.fail(new Problem(Problem.Code.OVERLOADED, "Too many connections are open"));
        } else if (capacity.admission().isHeapFull()) {
            exchange.fail(new Problem(Problem.Code.OVERLOADED, "The gateway's memory is nearly full"));
        } else {
            exchange.attempt(() -> dispatch.accept(exchange));
        }
    }

    private void watch(HttpConnection connection) {
        int excess = capacity.connectionOpened();
        ClientConnection client =
                new ClientConnection(connection, config, capacity.admission(), observers.metrics(), excess > 0);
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

    private void sweep() {
        long now = Deadline.now();
        // Expiring a connection can remove it, so the overdue ones are listed first.
        open.values().stream().filter(client -> client.isOverdue(now)).toList().forEach(ClientConnection::expire);
        long earlier = shortages;
        shortages = capacity.admission().watchMemory();
        if (shortages != earlier) {
            List.copyOf(open.values()).forEach(client -> client.hurry(now));
        }
    }

    /** Says why the HTTP decoder gave up on a request. */
    private static Problem flawOf(HttpServerRequest request) {
        Throwable cause = request.decoderResult().cause();
        if (cause instanceof TooLongHttpLineException) {
            String limit = Units.describeBytes(MAX_REQUEST_LINE);
            return new Problem(Problem.Code.URL_TOO_LONG, "The request line is longer than " + limit);
        }
        if (cause instanceof TooLongHttpHeaderException) {
            String limit = Units.describeBytes(MAX_HEADERS_SIZE);
            return new Problem(Problem.Code.HEADERS_TOO_LARGE, "The headers are larger than " + limit);
        }
        return new Problem(Problem.Code.BAD_REQUEST, "The request line or a header is not valid HTTP/1.1");
    }
}
