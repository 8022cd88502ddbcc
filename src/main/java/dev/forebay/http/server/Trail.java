package dev.forebay.http.server;

import dev.forebay.http.api.Problem;
import dev.forebay.http.api.RequestLog;
import dev.forebay.job.RequestIds;
import dev.forebay.metrics.Subject;
import dev.forebay.tracing.TraceContext;
import dev.forebay.tracing.Tracing;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What one request leaves behind for an operator: its id, its span and its line in the access log. */
public final class Trail {
    private final HttpServerRequest request;
    private final Observers observers;
    private final long startedNanos;
    private @Nullable UUID id;
    private @Nullable Subject target;
    private Tracing.Span span = Tracing.Span.NONE;

    Trail(HttpServerRequest request, Observers observers) {
        this.request = request;
        this.observers = observers;
        this.startedNanos = observers.log().logsAccess() ? System.nanoTime() : 0;
    }

    /** It is made at the first call, so that its time is that of the events' arrival. */
    public UUID id() {
        if (id == null) {
            id = observers.log().nextId();
        }
        return id;
    }

    public long receivedAt() {
        return RequestIds.timeOf(id());
    }

    /** Says that the request brings events or jobs, so that it is traced and the status shows a refusal. */
    public void deliversTo(Subject subject, String route) {
        deliversTo(subject, route, request.method().equals(HttpMethod.POST));
    }

    /** A request of a method that brings no events is not traced. */
    public void deliversTo(Subject subject, String route, boolean isTraced) {
        target = subject;
        if (isTraced) {
            span = observers.tracing().ofRequest(request.method().name(), route, request.headers());
        }
    }

    public TraceContext traceContext() {
        return span.context();
    }

    void refused(Problem problem) {
        Refusals.report(observers.metrics(), request, target, problem);
        span.with("forebay.problem", problem.code().label());
    }

    /** To be called just before the reply is sent. */
    void end() {
        String ref = id().toString();
        HttpServerResponse response = request.response();
        if (!response.closed()) {
            response.putHeader(RequestLog.ID_HEADER, ref);
        }
        if (target != null) {
            span.with("forebay.ref", ref)
                    .with("forebay.target", target.name())
                    .with("http.response.status_code", response.getStatusCode())
                    .end(response.getStatusCode() >= 500);
        }
        if (observers.log().logsAccess()) {
            observers.log().access(id(), request, loggablePath(), startedNanos);
        }
    }

    /** The rest of a path that means nothing here may be a secret. */
    private String loggablePath() {
        String path = String.valueOf(request.path());
        if (target != null && target.type() == Subject.Type.SOURCE) {
            return "/hooks/" + target.name();
        }
        return path.startsWith("/v1/") ? path : path.replaceFirst("(?s)(?<=.)/.+", "/...");
    }
}
