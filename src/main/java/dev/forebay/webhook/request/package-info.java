/**
 * A webhook request as it was received, and the values that a provider names in it.
 */
@NullMarked
package dev.forebay.webhook.request;

import org.jspecify.annotations.NullMarked;
