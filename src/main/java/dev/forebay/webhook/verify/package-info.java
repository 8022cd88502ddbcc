/**
 * The checks that a request comes from its sender, and the fetching of keys that some of them need.
 */
@NullMarked
package dev.forebay.webhook.verify;

import org.jspecify.annotations.NullMarked;
