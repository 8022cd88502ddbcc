/** The commands that say who you are, and who changed what. */
@NullMarked
package dev.forebay.app.cli.access;

import org.jspecify.annotations.NullMarked;
