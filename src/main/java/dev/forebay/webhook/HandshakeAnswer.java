package dev.forebay.webhook;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * The reply to a handshake, and what must happen before it.
 *
 * @param shown for the operator; it may be a secret, or a stranger's invention
 * @param visit must be fetched
 */
public record HandshakeAnswer(
        SenderReply reply, @Nullable String shown, @Nullable URI visit) {}
