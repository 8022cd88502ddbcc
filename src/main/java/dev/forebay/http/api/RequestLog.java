package dev.forebay.http.api;

import dev.forebay.base.Clock;
import dev.forebay.base.Texts;
import dev.forebay.job.RequestIds;
import dev.forebay.metrics.Metrics;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names the requests to both ports, and logs single ones. That can be a line for each request, so a thread of its own
 * writes them, for as long as there are any. Safe on any thread.
 */
public final class RequestLog {
    public static final CharSequence ID_HEADER = HttpHeaders.createOptimized("Forebay-Request-Id");

    private static final Logger LOG = LoggerFactory.getLogger(RequestLog.class);
    private static final int MAX_WAITING = 10_000;
    private static final int LONGEST_TEXT = 300;

    private final RequestIds ids;
    private final boolean logsAccess;
    private final ThreadPoolExecutor writer;
    private final ThreadPoolExecutor auditWriter;

    public RequestLog(boolean logsAccess, Metrics metrics, Clock clock) {
        this.ids = new RequestIds(clock);
        this.logsAccess = logsAccess;
        this.writer = newWriter("request-log", metrics);
        this.auditWriter = newWriter("audit-log", metrics);
    }

    public UUID nextId() {
        return ids.next();
    }

    public boolean logsAccess() {
        return logsAccess;
    }

    /** The path must be free of secrets. */
    public void access(UUID id, HttpServerRequest request, String path, long startedNanos) {
        long millis = (System.nanoTime() - startedNanos) / 1_000_000;
        String method = request.method().name();
        int status = request.response().getStatusCode();
        SocketAddress peer = request.remoteAddress();
        String from = peer == null ? "-" : peer.hostAddress();
        writer.execute(() -> LOG.info(
                "method={} path={} status={} ms={} from={} ref={}",
                word(method),
                word(path),
                status,
                millis,
                from,
                id));
    }

    /** Nothing else may tell which event its sender must deliver again. */
    public void unavailable(UUID id, String source, @Nullable String deliveryId, String cause) {
        String delivery = deliveryId == null ? "-" : word(deliveryId);
        String name = word(source);
        writer.execute(() -> LOG.warn("A webhook got 503: source={} id={} cause={} ref={}", name, delivery, cause, id));
    }

    /** Runs what logs an audit record. Those wait apart, so that no flood of other requests can push them out. */
    public void audit(Runnable line) {
        auditWriter.execute(line);
    }

    /** Writes what is left. It blocks for a moment. */
    public void close() {
        try {
            for (ThreadPoolExecutor each : List.of(auditWriter, writer)) {
                each.shutdown();
                each.awaitTermination(1, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static ThreadPoolExecutor newWriter(String name, Metrics metrics) {
        ThreadPoolExecutor writer = new ThreadPoolExecutor(
                1,
                1,
                10,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(MAX_WAITING),
                new DefaultThreadFactory(name, true),
                (line, full) -> metrics.count(
                        "forebay.log.dropped", "Lines about requests that came faster than the log took them"));
        writer.allowCoreThreadTimeOut(true);
        return writer;
    }

    private static String word(String text) {
        return Texts.loggable(text, LONGEST_TEXT);
    }
}
