package dev.forebay.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.app.cli.tenants.SecretInput;
import dev.forebay.base.Texts;
import dev.forebay.base.VertxSettings;
import dev.forebay.config.Config;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.yaml.Units;
import dev.forebay.webhook.Sample;
import dev.forebay.webhook.request.Delivery;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.dns.AddressResolverOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "send", description = "Sign a sample as a source's sender would, and post it.")
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class SendCommand extends ConfigCommand {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final String HOOKS = "/hooks/";

    @Parameters(index = "0", paramLabel = "SOURCE", description = "A name under `sources`.")
    String sourceName;

    @Parameters(index = "1", paramLabel = "FILE", description = "The request's body.")
    Path file;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "The gateway, or the hook's whole URL. Default: the configured port on this machine.")
    @Nullable
    String url;

    @Option(
            names = "--tenant",
            paramLabel = "NAME",
            description = "For a source with tenants. The secret comes from " + SecretInput.VARIABLE
                    + ", or else from Postgres.")
    @Nullable
    String tenant;

    @Option(
            names = "--event",
            paramLabel = "TYPE",
            description = "The event type, for a sender that puts it in a header.")
    @Nullable
    String eventType;

    @Option(
            names = {"-X", "--method"},
            paramLabel = "METHOD",
            description = "One of the source's methods. Default: POST.")
    String method = Delivery.POST;

    @Option(
            names = "--key",
            paramLabel = "PEM",
            description = "The private key's file, for a source whose secrets are public keys.")
    @Nullable
    Path keyFile;

    @Option(
            names = {"-H", "--header"},
            paramLabel = "'NAME: VALUE'",
            description = "A header to add, or to send in place of the usual one.")
    List<String> headers = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        Config config = open().atStart();
        try {
            URI target = target(config.server());
            return post(target, sample(config, target));
        } catch (IllegalArgumentException unusable) {
            throw new StartFailure(String.valueOf(unusable.getMessage()), unusable);
        }
    }

    private Delivery sample(Config config, URI target) {
        SourceConfig source = config.sources().get(sourceName);
        if (source == null) {
            throw new IllegalArgumentException("No source is named " + sourceName + "; the sources are "
                    + config.sources().keySet());
        }
        MultiMap given = HttpHeaders.headers().set(HttpHeaders.HOST, target.getRawAuthority());
        for (String header : headers) {
            String[] parts = header.split(":", 2);
            if (parts.length < 2) {
                throw new IllegalArgumentException("--header must look like 'Name: value'");
            }
            given.add(parts[0].strip(), Texts.toWire(parts[1].strip()));
        }
        byte[] body = read(file);
        // What stands before it is a proxy's, and part of server.publicUrl.
        String path = target.getRawPath().substring(target.getRawPath().lastIndexOf(HOOKS + sourceName));
        Delivery draft = new Delivery(
                method.toUpperCase(Locale.ROOT),
                path,
                target.getRawQuery(),
                given,
                body,
                body,
                System.currentTimeMillis());
        return new Sample(SampleTenant.of(config, source, tenant), config.server(), draft)
                .signed(eventType, keyFile == null ? null : new String(read(keyFile), UTF_8));
    }

    private URI target(ServerConfig server) {
        String host = List.of("0.0.0.0", "::").contains(server.host()) ? "localhost" : server.host();
        String local = (server.tls() == null ? "http://" : "https://") + (host.contains(":") ? "[" + host + "]" : host)
                + ":" + server.port();
        String given = Objects.requireNonNullElse(url, local);
        if (!given.matches("(?i)https?://[^/?#]+[^#]*")) {
            throw new IllegalArgumentException("--url must look like http://localhost:8470");
        }
        String[] parts = given.split("(?=\\?)", 2);
        String base = parts[0].replaceFirst("/+$", "");
        String ofTenant = tenant == null ? "" : "/" + Texts.percentEncoded(tenant);
        String hook = base.endsWith(HOOKS + sourceName + ofTenant)
                ? parts[0]
                : base + (base.endsWith(HOOKS + sourceName) ? "" : HOOKS + sourceName) + ofTenant;
        return URI.create(URI.create(hook + (parts.length > 1 ? parts[1] : "")).toASCIIString());
    }

    /** The JDK's client would send a question mark for each letter of a header that is not ASCII. */
    private int post(URI target, Delivery sample) throws InterruptedException {
        String hook = target.getScheme() + "://" + target.getRawAuthority() + target.getRawPath();
        RequestOptions request = new RequestOptions()
                .setMethod(HttpMethod.valueOf(sample.method()))
                .setAbsoluteURI(hook + (sample.query() == null ? "" : "?" + sample.query()))
                .setHeaders(sample.headers());
        Vertx vertx = Vertx.vertx(VertxSettings.of(1, new AddressResolverOptions()));
        try {
            HttpClient client = vertx.createHttpClient();
            Future<String> reply = client.request(request)
                    .compose(opened -> opened.send(Buffer.buffer(sample.body())).compose(SendCommand::describe));
            String text = reply.toCompletionStage().toCompletableFuture().get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            print(text);
            return text.startsWith("2") ? 0 : 1;
        } catch (ExecutionException | TimeoutException e) {
            String cause = e.getCause() instanceof ConnectException
                    ? "no gateway answers there"
                    : e.getCause() == null
                            ? "no reply within " + Units.describe(TIMEOUT)
                            : e.getCause().toString();
            throw new StartFailure("Cannot post to " + hook + ": " + cause, e);
        } finally {
            vertx.close().await();
        }
    }

    /** It starts with the status. */
    private static Future<String> describe(HttpClientResponse reply) {
        String statuses = Objects.requireNonNullElse(reply.getHeader("Forebay-Status"), "");
        return reply.body().map(body -> ((reply.statusCode() + " " + statuses).strip() + "\n" + body).strip());
    }

    private static byte[] read(Path path) {
        try {
            return Files.readAllBytes(path);
        } catch (IOException e) {
            throw new StartFailure(
                    "Cannot read " + path + ": " + (e instanceof NoSuchFileException ? "no such file" : e), e);
        }
    }
}
