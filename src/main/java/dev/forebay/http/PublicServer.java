package dev.forebay.http;

import dev.forebay.config.Config;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.store.TlsConfig;
import dev.forebay.http.api.OpenApi;
import dev.forebay.http.ingest.HookEndpoint;
import dev.forebay.http.ingest.Submitter;
import dev.forebay.http.ingest.TopicEndpoint;
import dev.forebay.http.server.Capacity;
import dev.forebay.http.server.Clients;
import dev.forebay.http.server.ConnectionWatch;
import dev.forebay.metrics.Metrics;
import dev.forebay.routing.Splits;
import dev.forebay.webhook.SenderReply;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** The public port, shared by all event loops. */
public final class PublicServer {
    private static final AtomicInteger RANDOM_PORT_IDS = new AtomicInteger();
    private static final int MAX_CHUNK_SIZE = 64 * 1024;

    private final Config config;
    private final Metrics metrics;
    private final Capacity capacity;
    private final HookEndpoint hooks;
    private final Clients clients;
    private final TopicEndpoint topics;
    private final Splits splits;
    private final SenderReply apiDescription;
    private final SocketAddress address;
    private final List<HttpServer> servers = new CopyOnWriteArrayList<>();

    public PublicServer(Config config, Metrics metrics, Splits splits) {
        ServerConfig server = config.server();
        this.config = config;
        this.metrics = metrics;
        this.capacity = new Capacity(server);
        this.hooks = new HookEndpoint(config, metrics, capacity);
        // Parsed here, so that no event loop has to.
        this.apiDescription = new SenderReply(200, Map.of("Content-Type", "application/json"), OpenApi.json());
        this.clients = new Clients(config);
        this.topics = new TopicEndpoint(config, clients, metrics);
        this.splits = splits;
        this.address = server.port() == 0
                ? SocketAddress.sharedRandomPort(RANDOM_PORT_IDS.incrementAndGet(), server.host())
                : SocketAddress.inetSocketAddress(server.port(), server.host());
        metrics.gauge("forebay.http.connections", "Open connections to the public port", capacity::connections);
        metrics.gauge("forebay.http.buffered.bytes", "Request bodies in flight", capacity::bufferedBytes);
    }

    /** Serves on the calling verticle's event loop, and gives the port. */
    public Future<Integer> listen(Vertx vertx, LoopServices services) {
        ConnectionWatch connections = new ConnectionWatch(config.server(), capacity);
        Dispatcher dispatcher = new Dispatcher(
                vertx,
                config,
                metrics,
                capacity,
                connections,
                hooks,
                topics,
                clients,
                apiDescription,
                new Submitter(splits, services.intake()),
                services);
        HttpServer server = vertx.createHttpServer(withTls(new HttpServerOptions())
                        .setHttp2ClearTextEnabled(false)
                        .setPerFrameWebSocketCompressionSupported(false)
                        .setPerMessageWebSocketCompressionSupported(false)
                        .setMaxInitialLineLength(Dispatcher.MAX_REQUEST_LINE)
                        .setMaxHeaderSize(Dispatcher.MAX_HEADERS_SIZE)
                        .setMaxChunkSize(MAX_CHUNK_SIZE))
                .connectionHandler(connections::watch)
                .requestHandler(dispatcher::dispatch)
                .invalidRequestHandler(dispatcher::refuseMalformed);
        servers.add(server);
        vertx.setPeriodic(connections.sweepMillis(), timer -> connections.sweep());
        return server.listen(address).map(HttpServer::actualPort);
    }

    /** Takes the sources, topics and clients. A request that has begun finishes under the settings that it began with. */
    public void reload(Config reloaded) {
        hooks.reload(reloaded);
        topics.reload(reloaded);
        clients.reload(reloaded);
        capacity.keepAllowancesOf(reloaded.sources().values());
    }

    /** Goes on serving, but ends each connection with its next reply, so that clients move to another replica. */
    public void beginShutdown() {
        capacity.beginStopping();
    }

    /** Stops accepting, gives the requests in flight up to {@code grace} to finish, and closes. */
    public Future<Void> shutdown(Duration grace) {
        beginShutdown();
        return Future.join(
                        servers.stream().map(server -> server.shutdown(grace)).toList())
                .mapEmpty();
    }

    private HttpServerOptions withTls(HttpServerOptions options) {
        TlsConfig tls = config.server().tls();
        return tls == null ? options : options.setSsl(true).setKeyCertOptions(tls.identity());
    }
}
