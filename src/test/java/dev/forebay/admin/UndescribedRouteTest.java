package dev.forebay.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Clock;
import dev.forebay.base.Json;
import dev.forebay.config.Config;
import dev.forebay.config.Configs;
import dev.forebay.http.PlainClient;
import dev.forebay.http.api.ApiOperation;
import dev.forebay.http.api.RequestLog;
import dev.forebay.http.api.Routing;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.QueueRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** A route that the OpenAPI document lacks fails closed. */
class UndescribedRouteTest {
    private static final String PATH = "/admin/v1/novelty";

    @Test
    void itNeedsAnAdmin() throws IOException {
        Config config = Configs.of("""
                queues: { q: {} }
                admin: { port: 0, token: root, users: { otto: { tokens: [otto], role: operator } } }""");
        Vertx vertx = Vertx.vertx();
        try (Metrics metrics = new Metrics(new QueueRegistry(config.queues()), Clock.SYSTEM)) {
            int port = new AdminServer(
                            config.admin(),
                            metrics,
                            new RequestLog(false, metrics, Clock.SYSTEM),
                            () -> true,
                            router -> new Routing<>(router, AdminExchange::new, null)
                                    .addGetAndHead(PATH, (route, exchange) -> exchange.reply(200, Json.object())))
                    .listen(vertx)
                    .await();

            assertThat(ask(port, "otto").body()).contains("forbidden", "needs the role admin");
            assertThat(ask(port, "root").status()).isEqualTo(200);
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void itIsAuditedUnlessItOnlyReads() {
        assertThat(ApiOperation.of(HttpMethod.PUT, PATH).isAudited()).isTrue();
        assertThat(ApiOperation.of(HttpMethod.GET, PATH).isAudited()).isFalse();
    }

    private static PlainClient.Reply ask(int port, String token) throws IOException {
        try (PlainClient client = new PlainClient(port)) {
            return client.send(PlainClient.head("GET " + PATH, "Authorization: Bearer " + token))
                    .reply();
        }
    }
}
