package dev.forebay.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Clock;
import dev.forebay.config.AdminConfig;
import dev.forebay.config.Configs;
import dev.forebay.config.yaml.Secret;
import dev.forebay.http.PlainClient;
import dev.forebay.http.PlainClient.Reply;
import dev.forebay.http.api.RequestLog;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.QueueRegistry;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AdminServerTest {
    private static final String STATUS = "GET /admin/v1/status";

    private final Vertx vertx = Vertx.vertx();
    private final Metrics metrics =
            new Metrics(new QueueRegistry(Configs.of("queues: { q: {} }").queues()), Clock.SYSTEM);
    private final AtomicBoolean ready = new AtomicBoolean();
    private int port;

    @AfterEach
    void stop() {
        vertx.close().await();
        metrics.close();
    }

    @Test
    void probesAndMetricsNeedNoToken() throws IOException {
        start(new Secret("token"));

        assertThat(ask("GET /livez").status()).isEqualTo(200);
        assertThat(ask("GET /readyz").status()).isEqualTo(503);
        ready.set(true);
        assertThat(ask("GET /readyz").status()).isEqualTo(200);
        assertThat(ask("GET /metrics").body()).contains("forebay_jobs_total{queue=\"q\"");
        assertThat(ask("POST /metrics").problem()).isEqualTo("405 method_not_allowed");
        assertThat(ask("GET /other").problem()).isEqualTo("404 not_found");
    }

    @Test
    void theStatusNeedsTheToken() throws IOException {
        start(new Secret("token"));

        assertThat(ask(STATUS).problem()).isEqualTo("401 unauthorized");
        assertThat(ask("GET //admin/v1/./status").problem()).isEqualTo("401 unauthorized");
        assertThat(ask(STATUS, "Authorization: Bearer wrong").problem()).isEqualTo("401 unauthorized");
        assertThat(ask(STATUS, "Authorization: bearer token").body()).isEqualTo("{\"well\":true}");
    }

    @Test
    void withoutATokenTheApiIsOff() throws IOException {
        start(null);

        assertThat(ask(STATUS, "Authorization: Bearer ").problem()).isEqualTo("404 not_found");
    }

    private void start(Secret token) {
        port = new AdminServer(
                        new AdminConfig(
                                "127.0.0.1",
                                0,
                                token == null
                                        ? List.of()
                                        : List.of(new AdminConfig.User("u", List.of(token), AdminConfig.Role.ADMIN)),
                                null),
                        metrics,
                        new RequestLog(false, metrics, Clock.SYSTEM),
                        ready::get,
                        router -> router.get("/admin/v1/status").handler(route -> route.end("{\"well\":true}")))
                .listen(vertx)
                .await();
    }

    private Reply ask(String request, String... headers) throws IOException {
        try (PlainClient client = new PlainClient(port)) {
            return client.send(PlainClient.head(request, headers)).reply();
        }
    }
}
