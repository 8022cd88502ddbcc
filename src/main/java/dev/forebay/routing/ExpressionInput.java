package dev.forebay.routing;

import org.jspecify.annotations.Nullable;

/**
 * What a filter or an expression sees of one event.
 *
 * @param body valid JSON; null for a webhook that is neither that nor a form
 */
@SuppressWarnings("ArrayRecordComponent") // The body is never changed, and too large to copy.
public record ExpressionInput(
        byte @Nullable [] body, @Nullable String type) {}
