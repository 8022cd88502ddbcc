/**
 * What is known of each sender of webhooks, and the settings that override it. A {@link
 * dev.forebay.config.sender.Provider} is read from YAML, whether it is a preset or a user's own, and names the parts of a
 * request in {@link dev.forebay.config.sender.Template}s.
 */
@NullMarked
package dev.forebay.config.sender;

import org.jspecify.annotations.NullMarked;
