package dev.forebay.http.ingest;

import dev.forebay.metrics.Metrics;
import dev.forebay.webhook.Source;
import dev.forebay.webhook.request.Delivery;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the operator why one source's requests are refused: always in a metric, and now and then in the log. */
final class SourceReport {
    private static final Logger LOG = LoggerFactory.getLogger(SourceReport.class);

    private final Source source;
    private final Metrics metrics;
    private final LogThrottle throttle = new LogThrottle();

    SourceReport(Source source, Metrics metrics) {
        this.source = source;
        this.metrics = metrics;
    }

    void refused(String check, String explanation, Delivery delivery) {
        String name = source.config().name();
        metrics.count("forebay.signature.failures", "Webhooks whose proof was refused", "source", name, "check", check);
        if (throttle.isDue(check)) {
            LOG.warn(
                    "Refused a request for the source {}: check={} url={} ({})",
                    name,
                    check,
                    source.loggableUrl(delivery),
                    explanation);
        }
    }
}
