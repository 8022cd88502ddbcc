package dev.forebay.tracing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.job.Job;
import dev.forebay.queue.Queue;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigProperties;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Hands spans to OpenTelemetry's SDK, which reads its own variables and exports from a bounded queue. */
record ExportedTracing(OpenTelemetrySdk sdk, Tracer tracer) implements Tracing {
    private static final Logger LOG = LoggerFactory.getLogger(ExportedTracing.class);
    private static final W3CTraceContextPropagator W3C = W3CTraceContextPropagator.getInstance();
    private static final String PROTOBUF = "http/protobuf";
    private static final TextMapGetter<MultiMap> HEADERS = new TextMapGetter<>() {
        @Override
        @SuppressWarnings("deprecation") // The interface still demands it.
        public Iterable<String> keys(MultiMap headers) {
            return headers.names();
        }

        @Override
        public @Nullable String get(@Nullable MultiMap headers, String name) {
            return headers == null || !headers.contains(name) ? null : String.join(",", headers.getAll(name));
        }
    };

    /** The variables may be meant for another program in the same pod, so a faulty one does not stop the gateway. */
    static Tracing start() {
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        try {
            OpenTelemetrySdk sdk = AutoConfiguredOpenTelemetrySdk.builder()
                    .addPropertiesSupplier(() -> Map.of("otel.exporter.otlp.protocol", PROTOBUF))
                    .addPropertiesCustomizer(ExportedTracing::overridesOf)
                    .disableShutdownHook()
                    .build()
                    .getOpenTelemetrySdk();
            LOG.info("Exporting traces, as the OTEL_* variables ask");
            return new ExportedTracing(sdk, sdk.getTracer("forebay"));
        } catch (RuntimeException faulty) {
            // The rest of the message may quote a value, such as a header with a token.
            LOG.warn(
                    "No traces are exported, because of an OTEL_* variable: {}",
                    String.valueOf(faulty.getMessage()).split("[:=]", 2)[0]);
            return OFF;
        }
    }

    private static Map<String, String> overridesOf(ConfigProperties given) {
        Map<String, String> overrides = new HashMap<>(
                Map.of("otel.metrics.exporter", "none", "otel.logs.exporter", "none", "otel.propagators", "none"));
        if (!given.getMap("otel.resource.attributes").containsKey("service.name")) {
            overrides.put("otel.service.name", given.getString("otel.service.name", "forebay"));
        }
        // The SDK writes no JSON, and a collector takes both forms at one URL.
        for (String protocol : List.of("otel.exporter.otlp.protocol", "otel.exporter.otlp.traces.protocol")) {
            if ("http/json".equals(given.getString(protocol))) {
                overrides.put(protocol, PROTOBUF);
            }
        }
        return overrides;
    }

    @Override
    public Span ofRequest(String method, String route, MultiMap headers) {
        return begin(method + " " + route, SpanKind.SERVER, W3C.extract(Context.root(), headers, HEADERS))
                .with("http.request.method", method)
                .with("http.route", route);
    }

    @Override
    public Span ofReplayedEvent() {
        return begin("history replay", SpanKind.PRODUCER, Context.root());
    }

    @Override
    public void replayed(Queue queue, Job job) {
        // A producer may have given any text as the metadata.
        String metadata = job.options().toTree().at("/telemetry/metadata").asText();
        String parent = JsonSpan.of(Json.valueOrString(metadata.getBytes(UTF_8)))
                .get("traceparent")
                .text();
        if (parent != null && parent.matches("[0-9a-f-]+")) {
            begin(
                            "outbox replay",
                            SpanKind.PRODUCER,
                            W3C.extract(Context.root(), HttpHeaders.headers().set("traceparent", parent), HEADERS))
                    .with("messaging.destination.name", queue.name())
                    .with("messaging.message.id", job.id())
                    .end(false);
        }
    }

    @Override
    public void close() {
        sdk.shutdown().join(2, TimeUnit.SECONDS);
    }

    private Span begin(String name, SpanKind kind, Context parent) {
        return new Exported(
                tracer.spanBuilder(name).setSpanKind(kind).setParent(parent).startSpan());
    }

    private record Exported(io.opentelemetry.api.trace.Span span) implements Span {
        @Override
        public TraceContext context() {
            MultiMap headers = HttpHeaders.headers();
            W3C.inject(Context.root().with(span), headers, (carrier, name, value) -> headers.set(name, value));
            return TraceContext.of(headers);
        }

        @Override
        public Span with(String attribute, String value) {
            span.setAttribute(attribute, value);
            return this;
        }

        @Override
        public Span with(String attribute, long value) {
            span.setAttribute(attribute, value);
            return this;
        }

        @Override
        public void end(boolean hasFailed) {
            span.setStatus(hasFailed ? StatusCode.ERROR : StatusCode.UNSET).end();
        }
    }
}
