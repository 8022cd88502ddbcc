/** The endpoints with which a client manages the jobs of a queue, or consumes a stream. */
@NullMarked
package dev.forebay.http.manage;

import org.jspecify.annotations.NullMarked;
