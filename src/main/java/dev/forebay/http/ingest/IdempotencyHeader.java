package dev.forebay.http.ingest;

import dev.forebay.base.InvalidField;
import dev.forebay.base.Texts;
import dev.forebay.config.ClientConfig;
import dev.forebay.http.api.Problem;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.queue.Queue;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request's {@code Idempotency-Key}. Two clients may use the same key without meeting. */
record IdempotencyHeader(String client, String key) {
    private static final String HEADER = "Idempotency-Key";
    static final int MAX_LENGTH = 256;

    /** Null if the request has none. Throws a {@link Problem} for one that is malformed or repeated. */
    static @Nullable IdempotencyHeader of(HttpServerRequest request, ClientConfig client) {
        List<String> given = request.headers().getAll(HEADER);
        if (given.isEmpty()) {
            return null;
        }
        // The header's draft standard puts the key in quotes, and most clients do not.
        String key = given.get(0);
        boolean quoted = key.length() >= 2 && key.startsWith("\"") && key.endsWith("\"");
        key = quoted ? key.substring(1, key.length() - 1) : key;
        String flaw = given.size() > 1 ? "appears twice" : Texts.flaw(key, MAX_LENGTH);
        if (flaw != null) {
            throw Problem.at(Problem.Code.INVALID_HEADER, new InvalidField(HEADER, flaw));
        }
        return new IdempotencyHeader(client.name(), key);
    }

    /** Each job of an array has its own key, so a repeated request adds only the jobs that are still missing. */
    IdempotencyKey forJob(Queue queue, int index, long now) {
        return of(queue, Integer.toString(index), now);
    }

    /** The same key may be used for a flow and for other jobs. */
    IdempotencyKey forFlow(Queue queue, int place, long now) {
        return of(queue, "flow " + place, now);
    }

    private IdempotencyKey of(Queue queue, String part, long now) {
        long until = now + queue.config().idempotencyWindow().toMillis();
        return IdempotencyKey.of(until, "client", client, queue.name(), key, part);
    }
}
