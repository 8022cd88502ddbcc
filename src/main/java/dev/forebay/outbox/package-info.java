/** What the gateway needs of an outbox, as one interface per role, which an {@link dev.forebay.outbox.Outbox} hands out. A queue has a backlog per destination: see {@link dev.forebay.outbox.Destinations}.
 *
 * <p>Whatever changes a pending row also raises its backlog's {@code revision}, and a batch is sent only with rows read at the revision at which it opened, or after that. */
@NullMarked
package dev.forebay.outbox;

import org.jspecify.annotations.NullMarked;
