package dev.forebay.admin.status;

import dev.forebay.base.Words;
import dev.forebay.metrics.Subject;
import dev.forebay.push.PushStatus;
import java.util.stream.Stream;

/** Pushes that do not get through. */
final class PushFindings {
    /** Fewer may be the fault of the jobs. */
    private static final int FAILING_FROM = 5;

    private PushFindings() {}

    static Stream<Finding> of(PushStatus push) {
        Double ago = push.lastErrorSecondsAgo();
        if (push.state() == PushStatus.State.UNREACHABLE) {
            return Stream.of(Finding.warning("push_unreachable", "A push endpoint cannot be reached")
                    .about(Subject.queue(push.queue()))
                    .because("This gateway cannot connect to " + push.endpoint() + ": " + push.fault()
                            + ". The jobs wait in Redis, and lose no attempt.")
                    .remedy("Start the endpoint, or correct push.url. The pushes go on by themselves."));
        } else if (push.failedInARow() >= FAILING_FROM && ago != null && ago * 1000 < Snapshot.LATELY_MILLIS) {
            return Stream.of(
                    Finding.warning("push_failing", "Pushes are failing")
                            .about(Subject.queue(push.queue()))
                            .counting(push.failedInARow())
                            .because(Words.count(push.failedInARow(), "attempt") + " have failed at " + push.endpoint()
                                    + " since the last success. " + push.lastError() + ".")
                            .remedy(
                                    "Mend the endpoint, or push.secret if it answers 401. Then retry the failed jobs or the dead letters."));
        }
        return Stream.empty();
    }
}
