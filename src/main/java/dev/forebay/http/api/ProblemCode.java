package dev.forebay.http.api;

import dev.forebay.base.Labelled;

/** The stable {@code code} of a problem reply, and its HTTP status. */
public enum ProblemCode implements Labelled {
    BAD_REQUEST(400),
    INVALID_HEADER(400),
    INVALID_JSON(400),
    INVALID_JOB(400),
    SCHEMA_VIOLATION(400),
    TOO_MANY_JOBS(400),
    UNSUPPORTED(400),
    UNAUTHORIZED(401),
    INVALID_SIGNATURE(401),
    FORBIDDEN(403),
    NOT_FOUND(404),
    UNKNOWN_GROUP(404),
    UNKNOWN_JOB(404),
    UNKNOWN_QUEUE(404),
    UNKNOWN_ROW(404),
    UNKNOWN_SOURCE(404),
    UNKNOWN_SPLIT(404),
    UNKNOWN_TOPIC(404),
    METHOD_NOT_ALLOWED(405),
    REQUEST_TIMEOUT(408),
    JOB_ACTIVE(409),
    JOB_FINISHED(409),
    JOB_LINKED(409),
    ROW_EXPIRED(409),
    ROW_IN_DOUBT(409),
    ROW_PENDING(409),
    SPLIT_ENDED(409),
    TOO_MANY_GROUPS(409),
    TOO_MANY_SPLITS(409),
    WRONG_STATE(409),
    BODY_TOO_LARGE(413),
    JOB_TOO_LARGE(413),
    URL_TOO_LONG(414),
    RATE_LIMITED(429),
    HEADERS_TOO_LARGE(431),
    INTERNAL_ERROR(500),
    UNAVAILABLE(503),
    OVERLOADED(503);

    private final int status;

    ProblemCode(int status) {
        this.status = status;
    }

    public int status() {
        return status;
    }
}
