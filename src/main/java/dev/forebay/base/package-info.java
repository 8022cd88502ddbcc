/** What every other package may use: time, JSON, text and periodic work. It knows nothing of queues. */
@NullMarked
package dev.forebay.base;

import org.jspecify.annotations.NullMarked;
