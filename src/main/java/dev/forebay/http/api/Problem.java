package dev.forebay.http.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.job.OutcomeUnknown;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A refusal, in the form of RFC 9457. It can be thrown, and carries no stack trace. */
public final class Problem extends RuntimeException {
    private static final Logger LOG = LoggerFactory.getLogger(Problem.class);
    private static final String RETRY_AFTER_SECONDS = "1";

    private final ProblemCode code;
    private final ObjectNode body = Json.object();
    private final Map<String, String> headers = new LinkedHashMap<>();

    public Problem(ProblemCode code, String detail) {
        super(detail, null, false, false);
        this.code = code;
        body.put("title", HttpResponseStatus.valueOf(code.status()).reasonPhrase())
                .put("status", code.status())
                .put("code", code.label())
                .put("detail", detail);
        headers.put("Content-Type", "application/problem+json");
        if (code.status() == 503) {
            headers.put("Retry-After", RETRY_AFTER_SECONDS);
        }
        if (code == ProblemCode.UNAUTHORIZED) {
            headers.put("WWW-Authenticate", "Bearer");
        }
    }

    public static Problem methodNotAllowed(String allowed) {
        Problem problem = new Problem(ProblemCode.METHOD_NOT_ALLOWED, "This path takes " + allowed + " only");
        problem.headers.put("Allow", allowed);
        return problem;
    }

    /** A failure that is neither a refusal nor an overload is a bug: it is logged, and answered with {@code ofBug}. */
    public static Problem of(Throwable failure, String ofBug) {
        if (failure instanceof Problem problem) {
            return problem;
        }
        if (failure instanceof OutcomeUnknown) {
            return new Problem(ProblemCode.UNAVAILABLE, failure.getMessage() + "; ask again");
        }
        if (failure instanceof RejectedExecutionException) {
            return new Problem(ProblemCode.OVERLOADED, "Earlier requests are keeping the expressions busy");
        }
        LOG.error("A request failed unexpectedly", failure);
        return new Problem(ProblemCode.INTERNAL_ERROR, ofBug);
    }

    public static Problem at(ProblemCode code, InvalidField fault) {
        Problem problem =
                new Problem(code, (fault.field().isEmpty() ? "The body" : fault.field()) + " " + fault.flaw());
        if (!fault.field().isEmpty()) {
            problem.body.put("field", fault.field());
        }
        return problem;
    }

    public Problem retryAfter(long seconds) {
        headers.put("Retry-After", Long.toString(Math.max(1, seconds)));
        return this;
    }

    public Problem challenge(String scheme) {
        headers.put("WWW-Authenticate", scheme);
        return this;
    }

    public Problem withJobs(ArrayNode results) {
        body.set("jobs", results);
        return this;
    }

    public ProblemCode code() {
        return code;
    }

    /** Sets the status and the headers, and returns the body to end the response with. */
    public Buffer prepare(HttpServerResponse response) {
        response.setStatusCode(code.status()).headers().addAll(headers);
        return Buffer.buffer(Json.bytes(body));
    }
}
