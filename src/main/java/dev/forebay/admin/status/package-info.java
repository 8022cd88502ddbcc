/**
 * The gateway's status, and what it means. {@code StatusReport} takes a {@code Snapshot}, from which the findings and
 * the losses follow without further calls. The dashboard and {@code forebay outbox status} only show them.
 */
@NullMarked
package dev.forebay.admin.status;

import org.jspecify.annotations.NullMarked;
