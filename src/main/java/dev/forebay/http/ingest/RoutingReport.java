package dev.forebay.http.ingest;

import dev.forebay.metrics.Metrics;
import dev.forebay.routing.Fanout;
import io.micrometer.core.instrument.Counter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the operator what the routes of one source or topic could not do: in a metric, and now and then in the log. */
final class RoutingReport {
    private static final Logger LOG = LoggerFactory.getLogger(RoutingReport.class);

    private final String origin;
    private final Counter unmatched;
    private final Counter faults;
    private final LogThrottle throttle = new LogThrottle();

    /** The kind is {@code source} or {@code topic}. */
    RoutingReport(String kind, String name, Metrics metrics) {
        this.origin = kind + " " + name;
        this.unmatched = metrics.counter("forebay." + kind + ".unmatched", "Events that no route took", kind, name);
        this.faults = metrics.counter(
                "forebay." + kind + ".faults", "Failed expressions, and batches too large to split", kind, name);
    }

    void observe(Fanout fanout) {
        if (!fanout.unmatched().isEmpty()) {
            unmatched.increment(fanout.unmatched().size());
        }
        for (String fault : fanout.faults()) {
            faults.increment();
            if (throttle.isDue(fault)) {
                LOG.warn("Kept a request for the {}, though {}", origin, fault);
            }
        }
    }
}
