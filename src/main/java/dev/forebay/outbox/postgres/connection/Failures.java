package dev.forebay.outbox.postgres.connection;

import dev.forebay.base.NetworkFaults;
import dev.forebay.outbox.OutboxFailure;
import io.vertx.pgclient.PgException;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** Says what the client's errors mean. */
final class Failures {
    /** The SQL states for read-only, a shutdown or a recovery, a pooler's lost server, and a broken disk. */
    private static final List<String> UNFIT = List.of("25006", "57P", "08", "58");

    private Failures() {}

    /** A statement that was sent may have committed, unless the server has answered it with a plain error. */
    static OutboxFailure of(Throwable cause, boolean sent) {
        boolean refused = cause instanceof PgException refusal && "ERROR".equals(refusal.getSeverity());
        return new OutboxFailure(describe(cause), cause instanceof TimeoutException, sent && !refused);
    }

    /** Says whether the error is about the server's role or life, so that another connection may fare better. */
    static boolean meansServerIsUnfit(Throwable cause) {
        return cause instanceof PgException refusal
                && UNFIT.stream().anyMatch(String.valueOf(refusal.getSqlState())::startsWith);
    }

    /** Leaves out the detail of a server's error, which can quote the row at fault. */
    static String describe(Throwable cause) {
        if (cause instanceof PgException refusal) {
            return refusal.getErrorMessage() + " (" + refusal.getSqlState() + ")";
        }
        String text = NetworkFaults.describe(cause);
        // The client drops the reason for a failed handshake.
        return text.equals("SSL handshake failed")
                ? text + "; check that the server's certificate names this host and comes from a trusted authority"
                : text;
    }
}
