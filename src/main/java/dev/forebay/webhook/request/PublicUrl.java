package dev.forebay.webhook.request;

import dev.forebay.config.ServerConfig;
import io.vertx.core.http.HttpHeaders;
import java.util.Objects;

/** The URL that a sender called. Forwarded headers play no part, since anyone can send them. */
public record PublicUrl(ServerConfig server) {
    public String of(Delivery delivery) {
        return withoutQuery(delivery) + (delivery.query() == null ? "" : "?" + delivery.query());
    }

    public String withoutQuery(Delivery delivery) {
        if (server.publicUrl() != null) {
            return server.publicUrl() + delivery.path();
        }
        String host = Objects.requireNonNullElse(delivery.headers().get(HttpHeaders.HOST), server.host());
        return (server.tls() == null ? "http://" : "https://") + host + delivery.path();
    }
}
