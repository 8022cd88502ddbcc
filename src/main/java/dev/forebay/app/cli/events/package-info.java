/**
 * The commands that search, replay and erase history.
 */
@NullMarked
package dev.forebay.app.cli.events;

import org.jspecify.annotations.NullMarked;
