package dev.forebay.webhook.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Deadline;
import dev.forebay.base.Texts;
import dev.forebay.config.SourceConfig;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches and remembers one source's certificates and key sets. A lookup never waits: it starts the fetch, and its caller
 * asks again once that has {@link #settled}. Safe on any thread.
 */
public final class Fetcher {
    private static final Logger LOG = LoggerFactory.getLogger(Fetcher.class);

    /** Strangers can name URLs, so each of these is bounded. */
    private static final int MOST_REMEMBERED = 100;

    private static final int MOST_AT_ONCE = 16;
    private static final long PAUSE_MILLIS = 1000;
    private static final long FRESH_MILLIS = 3_600_000;
    private static final long QUIET_MILLIS = 10_000;

    /**
     * What is known of a URL.
     *
     * @param isSettled whether its host has lately said so, be it that there is nothing
     */
    record Found<T>(@Nullable T value, boolean isSettled) {}

    interface Parser<T> {
        T parse(String text) throws Exception;
    }

    private static final class Entry {
        @Nullable
        Object value;

        boolean isSettled;
        long askAgainAt = Long.MIN_VALUE;
        long freshUntil = Long.MIN_VALUE;
        CompletableFuture<?> fetch = CompletableFuture.completedFuture(null);
    }

    private final String source;
    private final Https https;
    private final Map<URI, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private long quietUntil = Long.MIN_VALUE;

    public Fetcher(SourceConfig source) {
        this.source = source.name();
        this.https = new Https(source.fetchVia());
    }

    /** Completes once the fetches that are under way have ended, however they end. */
    public synchronized CompletableFuture<Void> settled() {
        return CompletableFuture.allOf(
                entries.values().stream().map(entry -> entry.fetch).toArray(CompletableFuture<?>[]::new));
    }

    /** Gives whether the URL answered with a success. */
    public CompletableFuture<Boolean> visit(URI url) {
        return https.get(url).handle((text, failure) -> {
            if (text == null) {
                warn(url, failure);
            }
            return text != null;
        });
    }

    Found<X509Certificate> certificate(URI url) {
        return find(
                url,
                X509Certificate.class,
                pem -> (X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(pem.getBytes(UTF_8))),
                any -> true);
    }

    /** What is old or does not suffice is fetched again, and serves until that succeeds. */
    synchronized <T> Found<T> find(URI url, Class<T> type, Parser<T> parser, Predicate<T> suffices) {
        Entry entry = entries.getOrDefault(url, new Entry());
        T value = type.isInstance(entry.value) ? type.cast(entry.value) : null;
        long now = Deadline.now();
        boolean isWanted = value == null || !suffices.test(value) || now >= entry.freshUntil;
        if (isWanted && entry.fetch.isDone() && now >= entry.askAgainAt) {
            entry.isSettled = false;
            if (entries.values().stream().filter(any -> !any.fetch.isDone()).count() < MOST_AT_ONCE) {
                makeRoom();
                entries.put(url, entry);
                entry.fetch = https.get(url)
                        .thenApply(text -> text == null ? null : parsed(parser, text))
                        .handleAsync((found, failure) -> note(url, entry, found, failure));
                return new Found<>(value, false);
            }
        }
        return new Found<>(value, entry.isSettled);
    }

    private synchronized Entry note(URI url, Entry entry, @Nullable Object found, @Nullable Throwable failure) {
        entry.isSettled = failure == null;
        entry.askAgainAt = Deadline.now() + PAUSE_MILLIS;
        if (found != null) {
            entry.value = found;
            entry.freshUntil = Deadline.now() + FRESH_MILLIS;
        } else {
            warn(url, failure);
        }
        return entry;
    }

    /** URLs that gave nothing go first, so that a stranger cannot push out the sender's keys. */
    private void makeRoom() {
        if (entries.size() >= MOST_REMEMBERED) {
            entries.entrySet().stream()
                    .filter(any -> any.getValue().fetch.isDone())
                    .min(Comparator.comparing(any -> any.getValue().value != null))
                    .ifPresent(eldest -> entries.remove(eldest.getKey()));
        }
    }

    /** The query may have a token. */
    private synchronized void warn(URI url, @Nullable Throwable failure) {
        if (Deadline.now() >= quietUntil) {
            quietUntil = Deadline.now() + QUIET_MILLIS;
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            LOG.warn(
                    "Cannot fetch {} for the source {}: {}",
                    Texts.loggable("https://" + url.getRawAuthority() + url.getRawPath(), 300),
                    source,
                    cause == null ? "it answered 404" : cause.toString());
        }
    }

    private static <T> T parsed(Parser<T> parser, String text) {
        try {
            return parser.parse(text);
        } catch (Exception unusable) {
            throw new CompletionException(new IOException("its answer is no certificate or key set", unusable));
        }
    }
}
