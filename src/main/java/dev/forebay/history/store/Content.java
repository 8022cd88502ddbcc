package dev.forebay.history.store;

import dev.forebay.base.Texts;
import dev.forebay.webhook.request.Delivery;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The body is null if it was never read, or could not be redacted. */
@SuppressWarnings("ArrayRecordComponent") // The body is never changed, and too large to copy.
public record Content(Head head, byte @Nullable [] body) {
    /** The request as it was received, less what history leaves out. */
    public Delivery delivery(Ref ref) {
        byte[] decoded = Objects.requireNonNullElse(body, new byte[0]);
        MultiMap headers = HttpHeaders.headers();
        head.headers().forEach((name, value) -> headers.add(name, Texts.toWire(value)));
        return new Delivery(
                Objects.requireNonNullElse(head.method(), Delivery.POST),
                head.path(),
                head.query(),
                headers,
                decoded,
                Objects.requireNonNullElse(head.sent(), decoded),
                ref.receivedAt());
    }
}
