/** What is known of each sender of webhooks, and the settings that override it. */
@NullMarked
package dev.forebay.config.sender;

import org.jspecify.annotations.NullMarked;
