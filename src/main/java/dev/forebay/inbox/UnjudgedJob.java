package dev.forebay.inbox;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Json;
import dev.forebay.body.Body;
import dev.forebay.routing.ExpressionInput;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A job that stays in its inbox until the gateway has seen it.
 *
 * @param mark what its verdict goes under
 * @param data null for a flow's job, which no split takes
 * @param options given with a scheduler
 */
record UnjudgedJob(
        String mark,
        String id,
        String name,
        @Nullable Response data,
        @Nullable String scheduler,
        @Nullable String options) {
    private static final int FIELDS = 6;

    /** Reads the list of {@code move.lua}, which is flat since Redis sends that far faster. */
    static List<UnjudgedJob> allIn(Response fields) {
        List<UnjudgedJob> jobs = new ArrayList<>();
        for (int at = 0; at < fields.size(); at += FIELDS) {
            jobs.add(new UnjudgedJob(
                    fields.get(at).toString(),
                    fields.get(at + 1).toString(),
                    fields.get(at + 2).toString(),
                    fields.get(at + 3),
                    Objects.toString(fields.get(at + 4), null),
                    Objects.toString(fields.get(at + 5), null)));
        }
        return jobs;
    }

    /** It reads all the data, so it is not for an event loop. */
    ExpressionInput toInput() {
        return new ExpressionInput(
                Body.of(Json.valueOrString(requireNonNull(data).toBytes())), name);
    }
}
