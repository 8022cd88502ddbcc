package dev.forebay.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.config.Config;
import dev.forebay.config.Configs;
import dev.forebay.config.ServerConfig;
import dev.forebay.job.Job;
import dev.forebay.routing.RoutedJob;
import dev.forebay.webhook.request.Delivery;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.time.Instant;
import java.util.List;

/** Builds sources and their deliveries. */
final class Sources {
    static final long NOW = Instant.parse("2026-01-02T03:04:05Z").toEpochMilli();

    static final ServerConfig SERVER =
            configOf("provider: none", "[{ queue: q }]").server();

    private Sources() {}

    static Source of(String settings) {
        return routed(settings, "[{ queue: q }]");
    }

    static Source routed(String settings, String routes) {
        Config config = configOf(settings, routes);
        return new Source(config.sources().get("shop"), config.server());
    }

    private static Config configOf(String settings, String routes) {
        return Configs.of("server: { publicUrl: 'https://hooks.example.com' }\n"
                + "queues: { q: { defaults: { attempts: 3 } } }\n"
                + "sources: { shop: { " + settings + ", routes: " + routes + " } }");
    }

    static List<Job> jobs(String settings, Delivery delivery) {
        return of(settings).receive(delivery).fanout().jobs().stream()
                .map(RoutedJob::job)
                .toList();
    }

    static Delivery delivery(String body, String... headers) {
        return delivery(body.getBytes(UTF_8), null, headers);
    }

    /** Each header is written as {@code name: value}. */
    static Delivery delivery(byte[] body, String query, String... headers) {
        MultiMap map = HttpHeaders.headers();
        for (String header : headers) {
            String[] parts = header.split(": ", 2);
            map.add(parts[0], parts[1]);
        }
        return new Delivery("POST", "/hooks/shop", query, map, body, body, NOW);
    }
}
