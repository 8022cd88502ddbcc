package dev.forebay.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.config.sender.EventConfig;
import dev.forebay.jq.Jq;
import dev.forebay.routing.Evaluation;
import dev.forebay.routing.EvaluationFailure;
import dev.forebay.routing.ExpressionInput;
import dev.forebay.webhook.request.Times;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts the results of a source's expressions in place of what its preset found. */
record Overrides(EventConfig config, Evaluation evaluation, Consumer<String> faults) {
    /** A failed expression leaves its attribute unknown and adds a fault: the event is kept all the same. */
    Event apply(Event event) {
        Jq forType = config.type().expression();
        Jq forTime = config.time().expression();
        Jq forId = config.id().expression();
        String type = forType == null
                ? event.type()
                : text("eventType", forType, new ExpressionInput(event.body(), event.type()));
        ExpressionInput input = new ExpressionInput(event.body(), type);
        Long time = forTime == null ? event.occurredAt() : Times.parse(text("eventTime", forTime, input));
        String id = forId == null ? event.id() : text("dedup.id", forId, input);
        return new Event(id, forId == null ? event.dedupKey() : id, type, time, event.body());
    }

    private @Nullable String text(String key, Jq expression, ExpressionInput input) {
        try {
            return textOf(evaluation.first(key, expression, input));
        } catch (EvaluationFailure failure) {
            faults.accept(failure.getMessage());
            return null;
        }
    }

    /** An array joins several values, but one with a gap could make different events look alike. */
    private static @Nullable String textOf(JsonNode result) {
        if (result.isArray()) {
            return !result.isEmpty() && result.valueStream().allMatch(item -> textOf(item) != null)
                    ? result.toString()
                    : null;
        }
        return result.isNull() || result.asText().isEmpty() ? null : result.asText();
    }
}
