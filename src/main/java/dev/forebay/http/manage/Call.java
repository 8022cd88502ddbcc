package dev.forebay.http.manage;

import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Query;
import dev.forebay.http.server.Exchange;
import dev.forebay.queue.Queue;

/** A client's request about one queue, which it has the right to make. */
record Call(Queue queue, Query query, BodyFields body, Exchange exchange) {}
