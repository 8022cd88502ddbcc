/** The endpoints that take in webhooks, jobs and events, and hand them to intake. */
@NullMarked
package dev.forebay.http.ingest;

import org.jspecify.annotations.NullMarked;
