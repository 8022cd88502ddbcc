package dev.forebay.webhook.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.config.FetchVia;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Gets small documents, within a deadline and without following redirects. It has no thread until its first call. */
final class Https {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);
    private static final int LARGEST = 256 << 10;

    private final @Nullable FetchVia via;
    private @Nullable CompletableFuture<HttpClient> client;

    Https(@Nullable FetchVia via) {
        this.via = via;
    }

    /** Gives null for 404, and fails for any other answer but a success. */
    CompletableFuture<@Nullable String> get(URI url) {
        URI target = via == null
                ? url
                : URI.create(
                        via.origin() + url.getRawPath() + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery()));
        return client().thenCompose(ready -> send(ready, target));
    }

    private static CompletableFuture<@Nullable String> send(HttpClient client, URI url) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        CompletableFuture<HttpResponse<Void>> exchange =
                client.sendAsync(HttpRequest.newBuilder(url).build(), BodyHandlers.ofByteArrayConsumer(chunk -> {
                    chunk.ifPresent(body::writeBytes);
                    if (body.size() > LARGEST) {
                        throw new IllegalStateException("its answer is too large");
                    }
                }));
        // The client's own timeout ends with the headers.
        return exchange.copy()
                .orTimeout(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((response, failure) -> exchange.cancel(true))
                .<@Nullable String>thenApply(response -> {
                    if (response.statusCode() / 100 != 2 && response.statusCode() != 404) {
                        throw new CompletionException(new IOException("it answered " + response.statusCode()));
                    }
                    return response.statusCode() == 404 ? null : body.toString(UTF_8);
                });
    }

    /** Loading the authorities reads a file, so it is done on another thread. */
    private synchronized CompletableFuture<HttpClient> client() {
        if (client == null) {
            client = CompletableFuture.supplyAsync(() -> HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .connectTimeout(TIMEOUT)
                    .sslContext(trust())
                    .build());
        }
        return client;
    }

    private SSLContext trust() {
        try {
            if (via == null || via.ca() == null) {
                return SSLContext.getDefault();
            }
            KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
            authorities.load(null, null);
            for (Certificate authority : CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(via.ca().getBytes(UTF_8)))) {
                authorities.setCertificateEntry("authority " + authorities.size(), authority);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(authorities);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw new CompletionException(e);
        }
    }
}
