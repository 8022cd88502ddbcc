package dev.forebay.audit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.Labelled;
import dev.forebay.base.Texts;
import dev.forebay.base.Timestamps;
import dev.forebay.job.RequestIds;
import java.util.List;
import java.util.UUID;

/**
 * One request's change. It has no payload and no secret.
 *
 * @param ref the request's id
 * @param action the operation's id in the OpenAPI document
 * @param isCut whether the change has reached more queues or ids than are listed
 * @param parameters what was asked for
 * @param result the reply's counts
 */
public record AuditRecord(
        UUID ref,
        Actor actor,
        String action,
        List<String> queues,
        List<String> ids,
        boolean isCut,
        ObjectNode parameters,
        Outcome outcome,
        ObjectNode result) {
    private static final List<String> FIELDS =
            Texts.words("ref at who port action queues ids truncated parameters outcome result");

    /** A user of the admin port, or a client of the public one. */
    public record Actor(String name, Port port) {}

    public enum Port implements Labelled {
        ADMIN,
        PUBLIC
    }

    public enum Outcome implements Labelled {
        DONE,
        /** It has failed, and may have been applied in whole or in part. */
        IN_DOUBT,
        /** It still runs, or its gateway has died. */
        UNFINISHED,
        /** It has changed nothing, which is recorded only in place of {@link #UNFINISHED}. */
        REFUSED
    }

    /** Puts the fields of a stored record in their order again. */
    public static ObjectNode read(String stored) {
        ObjectNode ordered = Json.object();
        FIELDS.forEach(ordered::putNull);
        return ordered.setAll((ObjectNode) Json.tree(stored));
    }

    String toJson(int mostIds) {
        ObjectNode json = Json.object()
                .put("ref", ref.toString())
                .put("at", Timestamps.format(RequestIds.timeOf(ref)))
                .put("who", Texts.mend(actor.name(), 256))
                .put("port", actor.port().label())
                .put("action", action);
        queues.forEach(json.putArray("queues")::add);
        ids.stream().limit(mostIds).forEach(json.putArray("ids")::add);
        json.put("truncated", isCut || ids.size() > mostIds).set("parameters", parameters);
        return json.put("outcome", outcome.label()).set("result", result).toString();
    }
}
