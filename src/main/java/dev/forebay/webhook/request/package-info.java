/** The parts of a webhook request, as they were received. */
@NullMarked
package dev.forebay.webhook.request;

import org.jspecify.annotations.NullMarked;
