package dev.forebay.webhook.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.config.sender.SignedText;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.PublicUrl;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the bytes that a signature covers from a request. */
public final class SignedBytes {
    private SignedBytes() {}

    /** The bytes come in pieces, so that the body is not copied. Null if a header is missing. */
    public static @Nullable List<byte[]> of(SignedText signed, Delivery delivery, String timestamp, PublicUrl url) {
        List<byte[]> pieces = new ArrayList<>(signed.parts().size());
        for (SignedText.Part part : signed.parts()) {
            byte[] piece = switch (part.kind()) {
                case BODY -> delivery.body();
                case TEXT -> part.values().get(0).getBytes(UTF_8);
                case TIMESTAMP -> asOnTheWire(timestamp);
                case URL -> asOnTheWire(url.of(delivery));
                case HEADER -> asOnTheWire(delivery.header(part.values()));
            };
            if (piece == null) {
                return null;
            }
            pieces.add(piece);
        }
        return pieces;
    }

    /** The HTTP decoder made one character of each byte. */
    private static byte @Nullable [] asOnTheWire(@Nullable String text) {
        return text == null ? null : text.getBytes(ISO_8859_1);
    }
}
