/**
 * Passes trace contexts on to workers, and exports spans if the {@code OTEL_*} variables ask for that.
 */
@NullMarked
package dev.forebay.tracing;

import org.jspecify.annotations.NullMarked;
