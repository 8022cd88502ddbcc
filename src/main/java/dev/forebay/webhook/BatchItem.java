package dev.forebay.webhook;

import dev.forebay.base.JsonSpan;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One event of a request.
 *
 * @param item what the preset's fields are looked up in
 * @param type the event's type if its place in the batch gives one, and otherwise null
 * @param body makes the request's body, pruned to this event
 */
record BatchItem(JsonSpan item, @Nullable String type, Supplier<byte[]> body) {}
