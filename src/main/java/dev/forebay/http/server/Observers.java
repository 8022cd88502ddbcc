package dev.forebay.http.server;

import dev.forebay.http.api.Problem;
import dev.forebay.http.api.RequestLog;
import dev.forebay.metrics.Metrics;
import dev.forebay.tracing.Tracing;
import java.util.function.BiConsumer;

/**
 * Who learns of the public port's requests.
 *
 * @param onRefusal is called before a problem is sent, while the request still has its headers
 */
public record Observers(Metrics metrics, RequestLog log, Tracing tracing, BiConsumer<Exchange, Problem> onRefusal) {}
