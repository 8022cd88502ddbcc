package dev.forebay.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Clock;
import dev.forebay.config.Config;
import dev.forebay.config.ConfigLoader;
import dev.forebay.fixture.Loops;
import dev.forebay.http.PublicServer;
import dev.forebay.http.api.RequestLog;
import dev.forebay.intake.Intake;
import dev.forebay.job.Job;
import dev.forebay.job.Outcome;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.routing.Splits;
import dev.forebay.tenant.Tenants;
import dev.forebay.tracing.Tracing;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each sample goes to a real public server, whose intake keeps the jobs in a list. */
class SendCommandTest {
    private final Vertx vertx = Vertx.vertx();
    private final List<Job> jobs = new CopyOnWriteArrayList<>();
    private final StringWriter output = new StringWriter();
    private Metrics metrics;
    private int port;

    @TempDir
    Path folder;

    @AfterEach
    void stop() {
        vertx.close().await();
        metrics.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            github, secrets: s                   | {}                                      | shop
            gitlab, secrets: s                   | {}                                      | shop
            gitlab, secrets: whsec_c2VjcmV0      | {}                                      | shop
            stripe, secrets: s                   | {"type":"invoice.paid"}                 | invoice.paid
            shopify, secrets: s                  | {}                                      | shop
            slack, secrets: s                    | command=%2Fdeploy                       | /deploy
            twilio, secrets: s                   | EventType=onMessageAdded                | onMessageAdded
            twilio, secrets: s                   | {"a":1}                                 | shop
            meta, secrets: s                     | {"entry":[{"changes":[{"field":"f"}]}]} | f
            standard-webhooks, secrets: c2VjcmV0 | {"type":"t"}                            | t
            telegram, secrets: s                 | {"update_id":1,"poll":{}}               | poll
            paddle, secrets: s                   | {"event_type":"t"}                      | t
            zoom, secrets: s                     | {"event":"t"}                           | t
            microsoft-graph, secrets: s          | {"value":[{"changeType":"created"}]}    | created
            cloudevents, secrets: s              | {"a":1}                                 | sample
            cloudevents, secrets: s              | [{"specversion":"1.0","type":"t"}]      | t
            token, secrets: s                    | text                                    | shop
            basic, secrets: "u:p"                | text                                    | shop
            hmac, secrets: s, signed: "{url}{timestamp}{body}", timestamp: {prefix: t=} | text | shop
            """)
    void theGatewayAcceptsTheSample(String provider, String body, String jobName) throws IOException {
        serve(provider);

        assertThat(send(body + "\n")).as(output::toString).isZero();
        assertThat(output.toString()).contains(" enqueued");
        assertThat(jobs).extracting(Job::name).containsExactly(jobName);
    }

    @ParameterizedTest
    @CsvSource({"sendgrid, EC", "discord, Ed25519", "standard-webhooks, Ed25519"})
    void aSourceWithPublicKeysNeedsThePrivateOne(String provider, String type) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(type);
        generator.initialize(type.equals("EC") ? 256 : 255);
        KeyPair pair = generator.generateKeyPair();
        byte[] x509 = pair.getPublic().getEncoded();
        byte[] bare = Arrays.copyOfRange(x509, x509.length - 32, x509.length);
        serve(provider + ", secrets: '"
                + switch (provider) {
                    case "sendgrid" -> Base64.getEncoder().encodeToString(x509);
                    case "discord" -> HexFormat.of().formatHex(bare);
                    default -> "whpk_" + Base64.getEncoder().encodeToString(bare);
                }
                + "'");

        assertThat(send("{}")).isEqualTo(1);
        assertThat(send("{}", "--key", pemOf(generator.generateKeyPair()))).isEqualTo(1);
        assertThat(output.toString()).contains("give the private one with --key", "invalid_signature");
        assertThat(send("{}", "--key", pemOf(pair))).isZero();
        assertThat(jobs).hasSize(1);
    }

    @Test
    void theEventTypeAndHeadersAreSent() throws IOException {
        serve("github, secrets: s");

        assertThat(send("{}", "--event", "push", "-H", "X-GitHub-Delivery: 7")).isZero();
        assertThat(jobs.get(0).data()).asString(UTF_8).contains("\"id\":\"7\",\"type\":\"push\"");
    }

    @Test
    void whatCannotBeSentIsExplained() throws IOException {
        serve("stripe, secrets: s");

        assertThat(send("{}", "--event", "push")).isEqualTo(1);
        assertThat(send("{}", "-H", "nonsense")).isEqualTo(1);
        assertThat(send("{}", "--key", "absent.pem")).isEqualTo(1);
        assertThat(output.toString().lines())
                .containsExactly(
                        "This source reads no event type from a header, so put it in the file",
                        "--header must look like 'Name: value'",
                        "Cannot read absent.pem: no such file");
    }

    private void serve(String provider) throws IOException {
        Path file = Files.writeString(folder.resolve("forebay.yaml"), """
                server: { host: 127.0.0.1, port: 0 }
                postgres: { url: "postgres://localhost/forebay" }
                queues: { q: {} }
                sources: { shop: { provider: %s, routes: [{ queue: q }] } }
                """.formatted(provider));
        Config config = ConfigLoader.load(file, Map.of());
        metrics = new Metrics(new QueueRegistry(config.queues()), Clock.SYSTEM);
        Intake intake = (queue, job) -> {
            jobs.add(job);
            return Future.succeededFuture(Outcome.ENQUEUED);
        };
        port = new PublicServer(
                        config,
                        metrics,
                        new RequestLog(false, metrics, Clock.SYSTEM),
                        Tracing.OFF,
                        null,
                        new Tenants(config, metrics),
                        new Splits(config.server(), metrics, Clock.SYSTEM),
                        Clock.SYSTEM)
                .listen(vertx, Loops.withOnly(intake))
                .await();
    }

    private int send(String body, String... options) throws IOException {
        String sample = Files.writeString(folder.resolve("sample"), body).toString();
        Stream<String> usual = Stream.of(
                "send",
                "shop",
                sample,
                "-c",
                folder.resolve("forebay.yaml").toString(),
                "--url",
                "http://127.0.0.1:" + port);
        PrintWriter writer = new PrintWriter(output, true);
        return Main.commandLine()
                .setOut(writer)
                .setErr(writer)
                .execute(Stream.concat(usual, Stream.of(options)).toArray(String[]::new));
    }

    private String pemOf(KeyPair pair) throws IOException {
        String text = Base64.getMimeEncoder().encodeToString(pair.getPrivate().getEncoded());
        return Files.writeString(
                        folder.resolve("key.pem"),
                        "-----BEGIN PRIVATE KEY-----\n" + text + "\n-----END PRIVATE KEY-----\n")
                .toString();
    }
}
