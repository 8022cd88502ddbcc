package dev.forebay.http.server;

import static dev.forebay.metrics.Incidents.Kind.CLIENTS_REFUSED;
import static dev.forebay.metrics.Incidents.Kind.REQUESTS_REFUSED;

import dev.forebay.http.api.Problem;
import dev.forebay.job.Verdict;
import dev.forebay.metrics.Incidents;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.Subject;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts the requests that are answered with a problem, and notes for the status those that may matter. */
final class Refusals {
    /** What a browser or a crawler sends. */
    private static final Set<HttpMethod> READING = Set.of(HttpMethod.GET, HttpMethod.HEAD, HttpMethod.OPTIONS);

    /** These come before it is known what a request is for. */
    private static final Set<Problem.Code> EARLY =
            EnumSet.of(Problem.Code.OVERLOADED, Problem.Code.HEADERS_TOO_LARGE, Problem.Code.URL_TOO_LONG);

    /** In {@code /v1/queues/{queue}}. */
    private static final int QUEUE_SEGMENT = 3;

    private Refusals() {}

    /** The {@code target} is null unless the request brings events or jobs. */
    static void report(Metrics metrics, HttpServerRequest request, @Nullable Subject target, Problem problem) {
        Problem.Code code = problem.code();
        metrics.refused(code.label());
        boolean isReading = READING.contains(request.method());
        if (target == null) {
            if (code == Problem.Code.NOT_FOUND && !isReading) {
                note(metrics, REQUESTS_REFUSED, new Subject(Subject.Type.PATH, "/" + segment(request, 1)), problem);
            } else if (code == Problem.Code.UNAUTHORIZED || code == Problem.Code.FORBIDDEN) {
                note(metrics, CLIENTS_REFUSED, Subject.queue(segment(request, QUEUE_SEGMENT)), problem);
            } else if (EARLY.contains(code)) {
                note(metrics, REQUESTS_REFUSED, Subject.GATEWAY, problem);
            }
        } else if (!isReading || (code != Problem.Code.METHOD_NOT_ALLOWED && code != Problem.Code.UNKNOWN_SOURCE)) {
            if (target.type() == Subject.Type.SOURCE && code != Problem.Code.UNKNOWN_SOURCE) {
                metrics.ofSource(target.name()).note(Verdict.ofRefusal(code.status()));
            }
            note(metrics, REQUESTS_REFUSED, target, problem);
        }
    }

    /** For a connection that is closed before any request has come whole. */
    static void reportShed(Metrics metrics) {
        Problem shed = new Problem(Problem.Code.OVERLOADED, "The connection was closed to free memory");
        metrics.refused(shed.code().label());
        note(metrics, REQUESTS_REFUSED, Subject.GATEWAY, shed);
    }

    private static void note(Metrics metrics, Incidents.Kind kind, Subject subject, Problem problem) {
        metrics.incidents().note(kind, problem.code().label(), subject, String.valueOf(problem.getMessage()), 1);
    }

    /** The rest of a path may be a secret. */
    private static String segment(HttpServerRequest request, int number) {
        String[] segments = String.valueOf(request.path()).split("/", number + 2);
        return segments.length > number ? segments[number] : "";
    }
}
