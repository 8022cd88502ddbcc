package dev.forebay.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.audit.AuditRecord.Port;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.base.Texts;
import dev.forebay.config.yaml.Secret;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Calls the API of one of a gateway's ports. Whatever goes wrong becomes a {@link CommandFailure} that names the cause. */
public final class ApiClient {
    public static final int PAGE_ITEMS = 1000;

    /** {@code listed} counts the items of the earlier pages too. */
    public record Page(JsonNode reply, JsonNode items, long listed) {
        public boolean hasMore() {
            return reply.hasNonNull("next");
        }
    }

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    /** Outlasts a flush's request, which is the longest. */
    private static final long SILENCE_SECONDS = 60;

    private static final int PIECE_CHARS = 64 << 10;

    private final URI base;
    private final Port port;
    private final Secret token;
    private final String tokenSource;
    private final Runnable onPartial;
    private boolean hasAnswered;
    private final ExecutorService steps = Executors.newCachedThreadPool();
    private final HttpClient http;

    /** Calls {@code onPartial} for each reply that leaves out an outbox. Without {@code trust}, the JVM's own applies. */
    ApiClient(URI base, Port port, @Nullable SSLContext trust, Secret token, String tokenSource, Runnable onPartial) {
        // The HTTP client's own complaint would quote the token.
        if (!token.value().matches("[ -~]+")) {
            throw new CommandFailure("The token from " + tokenSource + " must be printable ASCII");
        }
        HttpClient.Builder client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_TIMEOUT);
        this.http = (trust == null ? client : client.sslContext(trust)).build();
        this.base = base;
        this.port = port;
        this.token = token;
        this.tokenSource = tokenSource;
        this.onPartial = onPartial;
    }

    /** A path under the port's prefix, in which each segment stays one segment. */
    public static String path(Object... segments) {
        return Stream.of(segments)
                .map(segment -> "/" + Texts.percentEncoded(segment.toString()))
                .collect(joining());
    }

    public JsonNode call(String method, String path) {
        return call(method, path, Map.of());
    }

    public JsonNode call(String method, String path, Map<String, String> query) {
        return jsonOf(send(method, path, query, "", "application/json"));
    }

    /** The headers are names and values in turn. */
    public JsonNode post(String path, JsonNode body, String... headers) {
        return jsonOf(send("POST", path, Map.of(), body.toString(), "application/json", headers));
    }

    /** As {@link #post}, for a reply whose values must keep their bytes. */
    public JsonSpan postForBytes(String path, JsonNode body) {
        StringBuilder text = new StringBuilder();
        read(send("POST", path, Map.of(), body.toString(), "application/json"), text::append);
        return JsonSpan.of(text.toString().getBytes(UTF_8));
    }

    public JsonNode put(String path, JsonNode body) {
        return jsonOf(send("PUT", path, Map.of(), body.toString(), "application/json"));
    }

    /** Reads up to {@code limit} of the items under {@code field}, hands over each page, and gives the last. */
    public Page list(String path, Map<String, String> filter, String field, long limit, Consumer<Page> each) {
        Map<String, String> query = new LinkedHashMap<>(filter);
        long listed = 0;
        while (true) {
            query.put("limit", String.valueOf(Math.min(PAGE_ITEMS, limit - listed)));
            JsonNode reply = call("GET", path, query);
            listed += reply.path(field).size();
            Page page = new Page(reply, reply.path(field), listed);
            each.accept(page);
            if (!page.hasMore() || listed >= limit) {
                return page;
            }
            query.put("after", reply.path("next").asText());
        }
    }

    /** Hands over NDJSON in pieces of any length, and reads on only when each has been taken. */
    void stream(String path, Map<String, String> query, Consumer<String> pieces) {
        read(send("GET", path, query, "", "application/x-ndjson"), pieces);
    }

    private InputStream send(
            String method,
            String path,
            Map<String, String> query,
            String body,
            String expectedType,
            String... headers) {
        String parameters = query.entrySet().stream()
                .map(parameter -> parameter.getKey() + "=" + Texts.percentEncoded(parameter.getValue()))
                .collect(joining("&"));
        HttpRequest request = HttpRequest.newBuilder(URI.create(base
                        + (port == Port.ADMIN ? "/admin/v1" : "/v1")
                        + path
                        + (parameters.isEmpty() ? "" : "?" + parameters)))
                .headers(Stream.concat(Stream.of("Authorization", "Bearer " + token.value()), Stream.of(headers))
                        .toArray(String[]::new))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        HttpResponse<InputStream> reply = await(() -> http.send(request, HttpResponse.BodyHandlers.ofInputStream()));
        hasAnswered = true;
        String type = reply.headers().firstValue("Content-Type").orElse("");
        if (reply.statusCode() == 200 && type.startsWith(expectedType)) {
            reply.headers().firstValue("Forebay-Without").ifPresent(outbox -> onPartial.run());
            return reply.body();
        }
        boolean isProblem = type.startsWith("application/problem+json");
        throw refusal(reply.statusCode(), isProblem ? jsonOf(reply.body()) : Json.object());
    }

    private CommandFailure refusal(int status, JsonNode problem) {
        String detail = problem.path("detail").asText();
        String code = problem.path("code").asText();
        String message = switch (code) {
            case "" -> base + " answered " + status + ", and not as Forebay's " + port.label() + " port would";
            case "unauthorized" -> base + " does not accept the token from " + tokenSource;
            case "not_found" -> base + " does not serve this part of the " + port.label() + " API. It says: " + detail;
            case "row_expired" -> detail + ": add --force";
            case "expression_failed", "route_declined", "route_gone", "job_too_large" -> detail + " (--raw)";
            default -> detail;
        };
        return new CommandFailure(message, code);
    }

    private JsonNode jsonOf(InputStream body) {
        StringBuilder text = new StringBuilder();
        read(body, text::append);
        try {
            return Json.tree(text.toString());
        } catch (UncheckedIOException malformed) {
            throw new CommandFailure("The reply from " + base + " is not JSON that Forebay can read");
        }
    }

    private void read(InputStream body, Consumer<String> pieces) {
        Reader reader = new InputStreamReader(body, UTF_8);
        char[] piece = new char[PIECE_CHARS];
        for (int length = 0; length >= 0; length = await(() -> reader.read(piece))) {
            pieces.accept(new String(piece, 0, length));
        }
    }

    /** The HTTP client has no deadline for a body, so each step runs on a thread that can be abandoned. */
    private <T> T await(Callable<T> step) {
        try {
            return steps.submit(step).get(SILENCE_SECONDS, TimeUnit.SECONDS);
        } catch (TimeoutException silent) {
            throw new CommandFailure(base + " has been silent for " + SILENCE_SECONDS + " s");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommandFailure("Interrupted while waiting for " + base);
        } catch (ExecutionException e) {
            Throwable cause = e.getCause();
            if (cause instanceof ConnectException || cause instanceof HttpConnectTimeoutException) {
                throw new CommandFailure("No gateway answers at " + base + "; --url or "
                        + (port == Port.ADMIN ? "--config" : AdminCommand.URL_VARIABLE) + " names another");
            }
            if (cause instanceof SSLException && !hasAnswered) {
                throw new CommandFailure("No TLS connection to " + base + ": " + cause.getMessage()
                        + ". --ca names the authority to trust");
            }
            boolean mayNeedTls = !hasAnswered && base.getScheme().equalsIgnoreCase("http");
            throw new CommandFailure("The connection to " + base + " broke before the reply was whole: "
                    + (cause instanceof IOException ? cause.getMessage() : cause)
                    + (mayNeedTls ? ". A port with admin.tls needs https://" : ""));
        }
    }
}
