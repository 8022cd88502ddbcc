package dev.forebay.webhook;

import dev.forebay.routing.Fanout;
import dev.forebay.routing.RequestVariables;

/**
 * What a request comes to. A handshake has no events.
 *
 * @param answer to give once the jobs are stored
 */
public record ReceivedRequest(Fanout fanout, SenderReply answer, RequestVariables variables) {}
