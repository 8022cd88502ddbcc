/**
 * The public port.
 *
 * <p>Each request is an {@link dev.forebay.http.server.Exchange}, which reads the body once it is admitted and replies
 * exactly once. An ingest endpoint turns the body into jobs and hands them to its loop's intake. Event loops share
 * nothing but the {@link dev.forebay.http.server.Capacity}.
 */
@NullMarked
package dev.forebay.http;

import org.jspecify.annotations.NullMarked;
