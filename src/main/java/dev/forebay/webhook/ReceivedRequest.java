package dev.forebay.webhook;

import dev.forebay.routing.Fanout;
import dev.forebay.routing.RequestVariables;

/**
 * The jobs that a request makes, and its reply. A handshake makes no jobs.
 *
 * @param answer the reply to give once the jobs are stored
 */
public record ReceivedRequest(Fanout fanout, SenderReply answer, RequestVariables variables) {}
