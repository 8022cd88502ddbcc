/** A queue, its settings, what its type can do, and the registry in which it is found by name. */
@NullMarked
package dev.forebay.queue;

import org.jspecify.annotations.NullMarked;
