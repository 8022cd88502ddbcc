/** Checks that a webhook comes from its sender. */
@NullMarked
package dev.forebay.webhook.verify;

import org.jspecify.annotations.NullMarked;
