/** The routes of splits and mirrors, which both ports serve: a user reaches all of them, and a client its own. */
@NullMarked
package dev.forebay.http.split;

import org.jspecify.annotations.NullMarked;
