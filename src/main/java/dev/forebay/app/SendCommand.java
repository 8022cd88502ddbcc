package dev.forebay.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.config.Config;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.SourceConfig;
import dev.forebay.webhook.Sample;
import dev.forebay.webhook.request.Delivery;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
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
            given.add(parts[0].strip(), parts[1].strip());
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
        return new Sample(source, config.server(), draft)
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
        String hook = base.endsWith(HOOKS + sourceName) ? parts[0] : base + HOOKS + sourceName;
        return URI.create(hook + (parts.length > 1 ? parts[1] : ""));
    }

    private int post(URI target, Delivery sample) throws InterruptedException {
        String hook = target.getScheme() + "://" + target.getRawAuthority() + target.getRawPath();
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(hook + (sample.query() == null ? "" : "?" + sample.query())))
                .timeout(TIMEOUT)
                .method(sample.method(), HttpRequest.BodyPublishers.ofByteArray(sample.body()));
        sample.headers().remove(HttpHeaders.HOST).forEach(header -> request.header(header.getKey(), header.getValue()));
        HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(TIMEOUT)
                .build();
        try {
            HttpResponse<String> reply = client.send(request.build(), HttpResponse.BodyHandlers.ofString());
            String statuses = reply.headers().firstValue("Forebay-Status").orElse("");
            print(((reply.statusCode() + " " + statuses).strip() + "\n" + reply.body()).strip());
            return reply.statusCode() / 100 == 2 ? 0 : 1;
        } catch (IOException e) {
            String cause = e instanceof ConnectException ? "no gateway answers there" : e.toString();
            throw new StartFailure("Cannot post to " + hook + ": " + cause, e);
        }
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
