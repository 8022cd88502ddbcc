/**
 * What an operator does with history: search, follow an event's jobs, replay and erase. It lives on the admin port's
 * event loop. One call works for some seconds, and then says where to go on.
 */
@NullMarked
package dev.forebay.history.operate;

import org.jspecify.annotations.NullMarked;
