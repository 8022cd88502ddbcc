package dev.forebay.intake;

import dev.forebay.base.Deadline;
import dev.forebay.outbox.Outbox;
import dev.forebay.outbox.OutboxFailure;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether the outbox is known to take writes. Safe on any thread. */
final class OutboxHealth {
    private static final Logger LOG = LoggerFactory.getLogger(OutboxHealth.class);
    private static final String UNTRIED = "not reached yet";

    private final String address;
    private volatile @Nullable String fault = UNTRIED;
    private long patientUntil = Long.MIN_VALUE;
    private boolean reported;

    OutboxHealth(String address) {
        this.address = address;
    }

    boolean isUp() {
        return fault == null;
    }

    @Nullable
    String fault() {
        return fault;
    }

    synchronized void failed(Throwable cause) {
        if (UNTRIED.equals(fault)) {
            patientUntil = Deadline.now() + Outbox.CONNECT_MILLIS;
        }
        // A cold JVM, a first handshake or another gateway's migration can outlast a timeout on a healthy server.
        boolean mayBeStarting = cause instanceof OutboxFailure late && late.timedOut() && Deadline.now() < patientUntil;
        if (!reported && !mayBeStarting) {
            reported = true;
            LOG.warn("Postgres {} is unavailable, so what Redis cannot take gets 503: {}", address, cause.getMessage());
        }
        fault = String.valueOf(cause.getMessage());
    }

    synchronized void recovered() {
        if (reported) {
            LOG.info("Postgres {} is available again", address);
        }
        reported = false;
        patientUntil = Long.MIN_VALUE;
        fault = null;
    }
}
