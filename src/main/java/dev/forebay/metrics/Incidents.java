package dev.forebay.metrics;

import dev.forebay.base.Clock;
import dev.forebay.base.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What has gone wrong lately. Unlike a counter, it keeps names, words and times. Safe on any thread. */
public final class Incidents {
    /** Anyone can make up a name, so each cause keeps only so many. It counts the others under an empty one. */
    static final int MOST_NAMES = 50;

    /** After so long without it, a fault is counted from 0 again, and its name may give way to another. */
    static final long QUIET_MILLIS = 3_600_000;

    private static final int LONGEST_NAME = 200;
    private static final int LONGEST_DETAIL = 300;

    public enum Kind {
        /** The cause is the code of the problem reply. */
        REQUESTS_REFUSED,
        /** The cause is the reason, and the detail the reason that kept the job from Redis, if that is another. */
        JOBS_REFUSED,
        /** The cause is the reason. */
        MESSAGES_DROPPED,
        /** As {@link #REQUESTS_REFUSED}, for requests that consume or manage, and so bring no event. */
        CLIENTS_REFUSED,
        /** The cause is the state that the rows had. */
        ROWS_PURGED,
        /** The cause is that of the gap in history. */
        EVENTS_UNRECORDED,
        /** The cause is {@code buffer_full} or {@code evicted}. */
        AUDIT_LOST,
        /** The detail is what a handshake has brought for the operator, and so may be a secret. */
        TOKEN_RECEIVED,
        RECORDS_FORGOTTEN,
        REDIS_EMPTIED
    }

    /** One fault of one subject, and its repeats. The detail is that of the latest. */
    public record Incident(
            Kind kind,
            String cause,
            Subject subject,
            String detail,
            long count,
            long firstMillisAgo,
            long lastMillisAgo) {}

    private record Fault(Kind kind, String cause, Subject.Type type) {}

    private static final class Run {
        long count;
        long firstAt;
        long lastAt;
        String detail = "";
    }

    private final Clock clock;

    /** The names of each are in the order of their last time. */
    private final Map<Fault, Map<String, Run>> runs = new HashMap<>();

    Incidents(Clock clock) {
        this.clock = clock;
    }

    /** The cause must be one of a few, and the detail free of secrets unless its kind says otherwise. */
    public synchronized void note(Kind kind, String cause, Subject subject, String detail, long count) {
        long now = clock.monotonicMillis();
        Map<String, Run> byName =
                runs.computeIfAbsent(new Fault(kind, cause, subject.type()), first -> new LinkedHashMap<>(4, 1, true));
        String given = Texts.mend(subject.name(), LONGEST_NAME);
        String name = byName.containsKey(given) || makeRoom(byName, now) ? given : "";
        Run run = byName.computeIfAbsent(name, first -> new Run());
        if (run.count == 0 || now - run.lastAt > QUIET_MILLIS) {
            run.count = 0;
            run.firstAt = now;
        }
        run.count += count;
        run.lastAt = now;
        run.detail = detail.length() > LONGEST_DETAIL ? Texts.mend(detail, LONGEST_DETAIL) : detail;
    }

    public synchronized List<Incident> all() {
        long now = clock.monotonicMillis();
        List<Incident> all = new ArrayList<>();
        runs.forEach((fault, byName) -> byName.forEach((name, run) -> all.add(new Incident(
                fault.kind(),
                fault.cause(),
                new Subject(fault.type(), name),
                run.detail,
                run.count,
                now - run.firstAt,
                now - run.lastAt))));
        return all;
    }

    private static boolean makeRoom(Map<String, Run> byName, long now) {
        Iterator<Run> quietest = byName.values().iterator();
        while (byName.size() >= MOST_NAMES && now - quietest.next().lastAt > QUIET_MILLIS) {
            quietest.remove();
        }
        return byName.size() < MOST_NAMES;
    }
}
