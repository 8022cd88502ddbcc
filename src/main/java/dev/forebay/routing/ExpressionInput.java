package dev.forebay.routing;

import dev.forebay.body.Body;
import org.jspecify.annotations.Nullable;

/** What a filter or an expression sees of one event. */
public record ExpressionInput(Body body, @Nullable String type) {}
