package dev.forebay.webhook;

import dev.forebay.routing.Fanout;
import dev.forebay.routing.RequestVariables;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that a request makes, and its reply.
 *
 * @param answer the reply to give once the jobs are stored
 * @param handshake null unless the request is one, which makes no jobs
 */
public record ReceivedRequest(
        List<Event> events,
        Fanout fanout,
        SenderReply answer,
        RequestVariables variables,
        @Nullable HandshakeAnswer handshake) {}
