package dev.forebay.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Texts;
import dev.forebay.body.Body;
import dev.forebay.config.sender.EventConfig;
import dev.forebay.jq.Jq;
import dev.forebay.routing.Evaluation;
import dev.forebay.routing.EvaluationFailure;
import dev.forebay.routing.ExpressionInput;
import dev.forebay.webhook.request.Times;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts the results of a source's expressions in place of what its provider found. */
record Overrides(EventConfig config, Evaluation evaluation, Consumer<String> faults) {
    /** A failed expression leaves its attribute unknown and adds a fault: the event is kept all the same. */
    Event apply(Event event) {
        Jq forType = config.type().expression();
        Jq forTime = config.time().expression();
        Jq forId = config.id().expression();
        JsonNode typed =
                forType == null ? null : run("eventType", forType, new ExpressionInput(event.body(), event.type()));
        String type = forType == null ? event.type() : textOf(typed);
        // Without its type, no route can tell whether it wants the event.
        Body body = forType != null && typed == null ? event.body().unreadable() : event.body();
        ExpressionInput input = new ExpressionInput(body, type);
        Long time = forTime == null ? event.occurredAt() : Times.parse(textOf(run("eventTime", forTime, input)));
        String id = forId == null ? event.id() : textOf(run("dedup.id", forId, input));
        // An earlier release gave expressions a character for each byte of a header.
        Event.Key key = forId == null ? event.key() : id == null ? null : new Event.Key(id, Texts.toWire(id));
        return new Event(id, key, type, forType == null ? event.name() : type, time, body);
    }

    private @Nullable JsonNode run(String key, Jq expression, ExpressionInput input) {
        try {
            return evaluation.first(key, expression, input);
        } catch (EvaluationFailure failure) {
            faults.accept(failure.getMessage());
            return null;
        }
    }

    /** An array joins several values, but one with a gap could make different events look alike. */
    private static @Nullable String textOf(@Nullable JsonNode result) {
        if (result != null && result.isArray()) {
            return !result.isEmpty() && result.valueStream().allMatch(item -> textOf(item) != null)
                    ? result.toString()
                    : null;
        }
        return result == null || result.isNull() || result.asText().isEmpty() ? null : result.asText();
    }
}
