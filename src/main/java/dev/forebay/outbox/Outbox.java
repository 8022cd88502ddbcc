package dev.forebay.outbox;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One event loop's way into an outbox, as one interface per role. Every call has a deadline, and fails with an {@link OutboxFailure}.
 *
 * @param receipts null unless a spare outbox can stand behind this one
 * @param handover null unless this one can be a spare
 */
public record Outbox(
        Link link,
        OutboxWriter writer,
        OutboxCounts counts,
        Surveys surveys,
        ReplayLog replayLog,
        BatchSelector selector,
        DeferredJobs jobs,
        OutboxRows rows,
        DrainControls controls,
        GroupStore groups,
        SplitStore splits,
        AuditStore audit,
        RecordsInUse recordsInUse,
        DestinationStore destinations,
        @Nullable InsertReceipts receipts,
        @Nullable HandoverLog handover) {
    /** Connecting takes some eight round trips, and goes on after the call that needed it has given up. */
    public static final long CONNECT_MILLIS = 10_000;

    /** Later than any row's time, and still within what an outbox can store. */
    public static final Instant END_OF_TIME = Instant.parse("9999-01-01T00:00:00Z");

    /** Makes an outbox for the calling event loop. The role names its connections to an operator. */
    public interface Factory {
        Outbox create(Vertx vertx, String role, int connections, Destinations destinations);
    }

    /** The connections that the other interfaces share. */
    public interface Link {
        /** Migrates the outbox if need be, and opens it to all of the gateway's event loops. Until then, calls fail. */
        Future<Void> open();

        boolean isOpen();

        /** Whether a write would certainly fail, although readings may not. */
        default boolean isKnownUnfit() {
            return false;
        }

        /** Completes once there is a connection, for which a first call might not have the time. */
        Future<Void> connect();

        /** Keeps one connection open, for callers that come seldom and cannot wait for a handshake. */
        void stayConnected();
    }
}
