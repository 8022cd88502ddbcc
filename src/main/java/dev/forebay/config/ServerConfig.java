package dev.forebay.config;

import dev.forebay.config.store.TlsConfig;
import dev.forebay.config.yaml.Setting;
import dev.forebay.config.yaml.Units;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The public port.
 *
 * @param maxBufferedBytes the memory of all requests in flight, together
 * @param requestTimeout for a whole body to arrive
 * @param idleTimeout for the next complete request head to arrive
 * @param expressionTimeout for one run of a jq expression
 * @param publicUrl what senders call this port, without a trailing slash
 */
public record ServerConfig(
        String host,
        int port,
        int eventLoops,
        int maxBodySize,
        boolean maxBodySizeIsGiven,
        long maxBufferedBytes,
        int maxConnections,
        Duration requestTimeout,
        Duration idleTimeout,
        Duration shutdownDelay,
        Duration expressionTimeout,
        boolean accessLog,
        @Nullable String publicUrl,
        @Nullable TlsConfig tls) {

    private static final Duration HOUR = Duration.ofHours(1);

    public ServerConfig calledAs(String url) {
        return new ServerConfig(
                host,
                port,
                eventLoops,
                maxBodySize,
                maxBodySizeIsGiven,
                maxBufferedBytes,
                maxConnections,
                requestTimeout,
                idleTimeout,
                shutdownDelay,
                expressionTimeout,
                accessLog,
                url,
                tls);
    }

    static ServerConfig read(Setting at) {
        Runtime runtime = Runtime.getRuntime();
        int maxBodySize = (int) at.get("maxBodySize").size(5 * Units.MB, 256 * Units.MB);
        // The rest is for the one request that may overdraw it, for the writes under way, and for the collector.
        long fitsHeap = Math.max(maxBodySize, Math.min(runtime.maxMemory() / 4, 512 * Units.MB));
        long maxBufferedBytes = at.get("maxBufferedBytes").size(fitsHeap, Long.MAX_VALUE);
        if (maxBufferedBytes < maxBodySize) {
            at.get("maxBufferedBytes").reject("must be at least maxBodySize");
        }
        return new ServerConfig(
                at.get("host").text("0.0.0.0"),
                (int) at.get("port").number(8470, 0, 65_535),
                (int) at.get("eventLoops").number(Math.min(runtime.availableProcessors(), 4), 1, 64),
                maxBodySize,
                at.get("maxBodySize").isPresent(),
                maxBufferedBytes,
                (int) at.get("maxConnections").number(10_000, 1, 1_000_000),
                at.get("requestTimeout").duration(Duration.ofSeconds(30), Duration.ofMillis(1), HOUR),
                at.get("idleTimeout").duration(Duration.ofSeconds(75), Duration.ofMillis(1), HOUR),
                at.get("shutdownDelay").duration(Duration.ofSeconds(5), Duration.ZERO, HOUR),
                at.get("expressionTimeout")
                        .duration(Duration.ofMillis(200), Duration.ofMillis(1), Duration.ofSeconds(10)),
                at.get("accessLog").flag(false),
                readPublicUrl(at.get("publicUrl")),
                readTls(at.get("tls")));
    }

    /** A sender whose own limit is above the default gets that, as far as memory allows. */
    long maxBodySizeFor(long sendersLimit) {
        return maxBodySizeIsGiven ? maxBodySize : Math.max(maxBodySize, Math.min(sendersLimit, maxBufferedBytes));
    }

    /** The most bytes that the jobs of one request may take, where they are not cut from its body. */
    public long roomForJobs() {
        return Math.min(32 * Units.MB, maxBufferedBytes / 2);
    }

    private static @Nullable String readPublicUrl(Setting at) {
        String url = at.optionalText();
        if (url != null && !url.matches("(?i)https?://[^/?#@\\s]+(/[^?#\\s]*)?")) {
            at.reject("must look like https://hooks.example.com, with at most a path after it");
        }
        return url == null ? null : url.replaceFirst("/+$", "");
    }

    /** For either port. */
    static @Nullable TlsConfig readTls(Setting at) {
        if (!at.isPresent()) {
            return null;
        }
        at.get("cert").require();
        if (at.get("ca").isPresent()) {
            at.get("ca").reject("is not used here: put intermediate certificates after the server's own, in cert");
        }
        return TlsConfig.read(at);
    }
}
