package dev.forebay.http.ingest;

import dev.forebay.base.Clock;
import dev.forebay.base.Texts;
import dev.forebay.metrics.Incidents;
import dev.forebay.metrics.Metrics;
import dev.forebay.metrics.Subject;
import dev.forebay.routing.Fanout;
import io.micrometer.core.instrument.Counter;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the operator what goes wrong for one source or topic: always in a metric, and now and then in the log. It is
 * safe on any thread.
 */
final class IngestReport {
    private static final Logger LOG = LoggerFactory.getLogger(IngestReport.class);
    private static final long QUIET_MILLIS = 10_000;
    private static final int LONGEST_TOKEN = 200;

    private final String kind;
    private final String name;
    private final Metrics metrics;
    private final Clock clock;
    private final Counter unmatched;
    private final Counter unreadable;
    private final Counter faults;
    private final Map<String, AtomicLong> quietUntil = new ConcurrentHashMap<>();

    /** The kind is {@code source} or {@code topic}. */
    IngestReport(String kind, String name, Metrics metrics, Clock clock) {
        this.kind = kind;
        this.name = name;
        this.metrics = metrics;
        this.clock = clock;
        this.unmatched = metrics.counter("forebay." + kind + ".unmatched", "Events that no route took", kind, name);
        this.unreadable =
                metrics.counter("forebay." + kind + ".unreadable", "Events that no route could read", kind, name);
        this.faults = metrics.counter(
                "forebay." + kind + ".faults", "Failed expressions, and batches too large to split", kind, name);
    }

    void routed(Fanout fanout) {
        if (!fanout.unmatched().isEmpty()) {
            unmatched.increment(fanout.unmatched().size());
        }
        if (fanout.unreadable() > 0) {
            unreadable.increment(fanout.unreadable());
            if (mayLog("unreadable")) {
                LOG.warn("Parked an event for the {} {}, since no route could read it", kind, name);
            }
        }
        for (String fault : fanout.faults()) {
            faults.increment();
            if (mayLog(fault)) {
                LOG.warn("Kept a request for the {} {}, though {}", kind, name, fault);
            }
        }
    }

    /** The value may be a secret, so it goes to the status and not into the log. */
    void handedOver(String value) {
        metrics.incidents()
                .note(
                        Incidents.Kind.TOKEN_RECEIVED,
                        "handshake",
                        new Subject(Subject.Type.SOURCE, name),
                        Texts.loggable(value, LONGEST_TOKEN),
                        1);
        if (mayLog("handed over")) {
            LOG.warn(
                    "The source {} got a token in a handshake; `forebay outbox status` and the dashboard show it",
                    name);
        }
    }

    void refused(String check, String explanation, Supplier<String> url) {
        metrics.count(
                "forebay.signature.failures",
                "Webhooks whose signature or token was refused",
                kind,
                name,
                "check",
                check);
        if (mayLog(check)) {
            LOG.warn(
                    "Refused a request for the {} {}: check={} url={} ({})", kind, name, check, url.get(), explanation);
        }
    }

    /** Each subject is remembered for good, so none may come from a request. */
    private boolean mayLog(String subject) {
        long now = clock.monotonicMillis();
        AtomicLong quiet = quietUntil.computeIfAbsent(subject, first -> new AtomicLong(now));
        long until = quiet.get();
        return now >= until && quiet.compareAndSet(until, now + QUIET_MILLIS);
    }
}
