package dev.forebay.http.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.audit.AuditRecord;
import java.util.UUID;
import java.util.function.Consumer;

/** One request and its one reply, on either port. Each port has its own limits for a body. */
public interface JsonExchange {
    /** Throws a {@link Problem} if the sender's role is too low. A client has no role, and its rights are by queue. */
    default void authorize(ApiOperation operation) {}

    /** Who has sent the request. Only for one that has been admitted. */
    AuditRecord.Actor actor();

    UUID requestId();

    /** Reads the body as a JSON object with no fields but those allowed. Any failure is answered by {@link #fail}. */
    void readFields(String[] allowed, Consumer<BodyFields> then);

    void reply(int status, JsonNode json);

    /** Answers with the problem that the failure amounts to. */
    void fail(Throwable failure);

    /** Whether to stop waiting for something to reply with. */
    boolean isPastWaiting();
}
