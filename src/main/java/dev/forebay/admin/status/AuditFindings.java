package dev.forebay.admin.status;

import dev.forebay.metrics.Incidents;
import java.util.stream.Stream;

/** What the audit has not been able to keep. */
final class AuditFindings {
    private AuditFindings() {}

    static Stream<Finding> all(Snapshot now) {
        return now.lately(Incidents.Kind.AUDIT_LOST).map(lost -> {
            boolean isEvicted = lost.cause().equals("evicted");
            return IncidentSummary.tell(
                            Finding.warning("audit_gaps", "The audit has a gap"),
                            lost,
                            "audit record",
                            isEvicted ? "gave way to newer ones on the disk" : "found no room in memory",
                            "Only the gateway's log has those changes")
                    .remedy(
                            isEvicted
                                    ? "Raise disk.maxSize, of which the audit takes a sixteenth, or lower audit.keep."
                                    : "Mend the outbox, which stores the audit.");
        });
    }
}
