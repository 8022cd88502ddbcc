/** Runs jq expressions within limits of time, memory and depth. */
@NullMarked
package dev.forebay.jq;

import org.jspecify.annotations.NullMarked;
