/** The command that opens a split, keeps it open, and brings its jobs to this machine over HTTP. */
@NullMarked
package dev.forebay.app.cli.split;

import org.jspecify.annotations.NullMarked;
