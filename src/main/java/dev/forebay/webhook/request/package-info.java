/** A webhook request as it was received, and the checks that it comes from its sender. */
@NullMarked
package dev.forebay.webhook.request;

import org.jspecify.annotations.NullMarked;
