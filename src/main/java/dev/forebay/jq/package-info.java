/**
 * Runs jq expressions within limits of time, memory and depth, of which jackson-jq has none. {@code Parser} builds the
 * library's tree with {@code Guards} between its nodes, and they report to the run's {@code Budget}. That leaves single
 * calls into the library, which cannot be interrupted. {@code Operators} and {@code Builtins} check beforehand those
 * that could take far more time or memory than the size of their input.
 */
@NullMarked
package dev.forebay.jq;

import org.jspecify.annotations.NullMarked;
