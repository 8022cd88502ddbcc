package dev.forebay.http.ingest;

import dev.forebay.history.Incoming;
import dev.forebay.http.server.Exchange;
import dev.forebay.http.server.WholeBody;
import dev.forebay.webhook.request.Delivery;
import io.vertx.core.http.HttpServerRequest;

/** Turns an exchange into what sources and history read. */
final class Deliveries {
    private static final byte[] NO_BODY = {};

    private Deliveries() {}

    static Delivery of(Exchange exchange, byte[] body, byte[] sent) {
        HttpServerRequest request = exchange.request();
        return new Delivery(
                request.method().name(),
                request.path(),
                request.query(),
                request.headers(),
                body,
                sent,
                exchange.trail().receivedAt());
    }

    static Delivery ofHead(Exchange exchange) {
        return of(exchange, NO_BODY, NO_BODY);
    }

    /** With the body, if that has been read. */
    static Incoming incoming(Exchange exchange) {
        WholeBody body = exchange.wholeBody();
        Delivery delivery = body == null ? ofHead(exchange) : of(exchange, body.decoded(), body.sent());
        return new Incoming(exchange.trail().id(), delivery, body != null, exchange.headBytes());
    }
}
