/** Refusals, as both ports send them. */
@NullMarked
package dev.forebay.http.problem;

import org.jspecify.annotations.NullMarked;
