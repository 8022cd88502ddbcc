package dev.forebay.admin.status;

import dev.forebay.base.Words;
import dev.forebay.metrics.Subject;
import dev.forebay.redis.topology.RedisNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What is wrong with Postgres, and what follows if Redis is no help either. */
record PostgresFindings(Snapshot now) {
    Stream<Finding> all() {
        String fault = now.postgresFault();
        List<Finding> found = new ArrayList<>();
        if (fault != null) {
            if (now.redis().stream().anyMatch(PostgresFindings::takesNoJobs)
                    || !now.queuesThat(QueueStatus::isObstructed).isEmpty()) {
                found.add(neitherStore());
            }
            found.add(down(fault));
        } else if (now.isPostgresSlow()) {
            found.add(slow());
        } else if (!now.isOutboxCurrent()) {
            found.add(unread());
        }
        return found.stream();
    }

    private static boolean takesNoJobs(RedisNode node) {
        return node.fault() != null || node.memory().isSpilling();
    }

    private Finding neitherStore() {
        SomeQueues cutOff = now.queuesThat(QueueStatus::isObstructed);
        SomeQueues dependent = now.queuesThat(QueueStatus::needsOutbox);
        String whose = cutOff.isEmpty() ? "" : " for " + cutOff;
        String exception = dependent.isEmpty() ? "" : ", but only Postgres those of " + dependent;
        return Finding.critical("no_store", "Jobs are being refused")
                .about(cutOff)
                .because("Neither Postgres nor Redis takes jobs" + whose + ", so they get 503.")
                .remedy("Mend Postgres or Redis, as their findings say: either one ends the refusals" + exception
                        + ". The replay needs both.");
    }

    private Finding down(String fault) {
        Remedy remedy = Remedy.ofPostgres(fault).orElse(new Remedy("is down", "Bring Postgres back."));
        SomeQueues dependent = now.queuesThat(QueueStatus::needsOutbox);
        String meanwhile = dependent.isEmpty()
                ? "a job that Redis cannot take gets 503."
                : "expect 503 from " + dependent + ", because of a waiting limit or outbox: always.";
        return Finding.critical("postgres_down", "Postgres " + remedy.title())
                .about(Subject.server(now.postgres()))
                .because(server() + " takes no writes, so no job can be deferred or replayed: " + fault)
                .remedy(remedy.advice() + " Until then, " + meanwhile);
    }

    private Finding slow() {
        return Finding.warning("postgres_slow", "Postgres is slow to commit")
                .about(Subject.server(now.postgres()))
                .because(server() + " has not confirmed a test write in a second, so a job that needs it may get 503.")
                .remedy("Check its load, its synchronous standby, and whether anything locks the outbox.");
    }

    private Finding unread() {
        Long age = now.outboxAgeMillis();
        String figures = age == null ? "unknown" : Words.duration(age) + " old";
        return Finding.warning("outbox_unread", "The outbox cannot be read")
                .about(Subject.server(now.postgres()))
                .because(server() + " takes writes, but the outbox's figures are " + figures + ".")
                .remedy("Look for locks, slow statements or missing rights in Postgres's log.");
    }

    private String server() {
        return "Postgres at " + now.postgres();
    }
}
