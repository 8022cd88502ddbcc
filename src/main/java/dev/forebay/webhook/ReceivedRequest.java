package dev.forebay.webhook;

import dev.forebay.routing.Fanout;
import dev.forebay.routing.RequestVariables;
import java.util.List;

/**
 * The jobs that a request makes, and its reply. A handshake makes no jobs.
 *
 * @param answer the reply to give once the jobs are stored
 */
public record ReceivedRequest(List<Event> events, Fanout fanout, SenderReply answer, RequestVariables variables) {}
