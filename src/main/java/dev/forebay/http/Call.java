package dev.forebay.http;

import dev.forebay.queue.Queue;

/** A client's request about one queue, which it has the right to make. */
record Call(Queue queue, Query query, BodyFields body, Exchange exchange) {}
