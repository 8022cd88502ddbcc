package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.fixture.Certificates;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.DeflaterOutputStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;

/** Limits per source, compression and TLS. */
class PublicPortIT extends IntegrationTest {
    @Test
    void sourceHasItsOwnSizeLimitAboveOrBelowTheServers() {
        RunningGateway gateway = stack.gateway().with("""
                server: { maxBodySize: 1KB }
                sources:
                  small: { provider: none, maxBodySize: 10, routes: [{ queue: events }] }
                  large: { provider: none, maxBodySize: 2KB, routes: [{ queue: events }] }
                """).start();

        assertThat(gateway.http().post("/hooks/small", "x".repeat(11)).outcome())
                .isEqualTo("413 body_too_large");
        assertThat(gateway.http().post("/hooks/large", "x".repeat(2048)).outcome())
                .isEqualTo("200 enqueued");
        assertThat(redis.streamed("events")).hasSize(1);
    }

    @Test
    void rateLimitCountsVerifiedRequestsAcrossEventLoops() {
        RunningGateway gateway = stack.gateway()
                .with("sources: { github: { rateLimit: { max: 5, duration: 1h } } }")
                .start();
        stack.send(4, 20, n -> gateway.http().post("/hooks/github", "{}")).finish();

        List<Reply> replies =
                stack.send(4, 20, n -> GitHub.push(gateway, "github", "{}")).finish();

        assertThat(redis.waiting("jobs")).hasSize(5);
        assertThat(replies)
                .filteredOn(reply -> !reply.isAcknowledgement())
                .hasSize(15)
                .allSatisfy(reply -> {
                    assertThat(reply.outcome()).isEqualTo("429 rate_limited");
                    assertThat(Integer.parseInt(reply.header("Retry-After"))).isBetween(600, 720);
                });
    }

    @Test
    void producerMayCompressItsJobs() throws IOException {
        RunningGateway gateway = stack.gateway().start();
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try (OutputStream deflate = new DeflaterOutputStream(body)) {
            deflate.write(job("work", "[1.10]", "{}").getBytes(UTF_8));
        }

        Reply reply = gateway.http()
                .send(
                        "POST",
                        "/v1/queues/jobs/jobs",
                        body.toByteArray(),
                        "Authorization",
                        "Bearer " + RunningGateway.TOKEN,
                        "Content-Encoding",
                        "deflate");

        assertThat(redis.job("jobs", reply.id())).containsEntry("data", "[1.10]");
        gateway.awaitMetric(0, "forebay_http_buffered_bytes");
    }

    @Test
    void servesTls() throws Exception {
        Certificates files = Certificates.create(stack);
        RunningGateway gateway = stack.gateway()
                .with("server: { tls: { cert: '%s', key: '%s' } }".formatted(files.serverCert(), files.serverKey()))
                .with("sources: { open: { provider: none, routes: [{ queue: events }] } }")
                .start();
        Matcher port = Pattern.compile("Listening on [\\d.]+:(\\d+)").matcher(gateway.log());
        assertThat(port.find()).isTrue();

        HttpResponse<Void> reply = HttpClient.newBuilder()
                .sslContext(trusting(files.ca()))
                .build()
                .send(
                        HttpRequest.newBuilder(URI.create("https://localhost:" + port.group(1) + "/hooks/open"))
                                .POST(HttpRequest.BodyPublishers.ofString("x".repeat(900_000)))
                                .build(),
                        HttpResponse.BodyHandlers.discarding());

        assertThat(reply.statusCode()).isEqualTo(200);
        assertThatThrownBy(() -> gateway.http().post("/hooks/open", "{}")).isInstanceOf(UncheckedIOException.class);
        assertThat(redis.streamed("events")).hasSize(1);
    }

    private static SSLContext trusting(Path ca) throws GeneralSecurityException, IOException {
        KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
        authorities.load(null, null);
        authorities.setCertificateEntry(
                "ca",
                CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(Files.readAllBytes(ca))));
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(authorities);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
