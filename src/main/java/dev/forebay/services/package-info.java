/** The parts of a gateway that all its event loops share. */
@NullMarked
package dev.forebay.services;

import org.jspecify.annotations.NullMarked;
