package dev.forebay.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Deadline;
import dev.forebay.base.Json;
import dev.forebay.base.NetworkFaults;
import dev.forebay.queue.PushConfig;
import dev.forebay.queue.Queue;
import dev.forebay.webhook.request.Hmacs;
import dev.forebay.worker.LeasedJob;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.net.URI;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.concurrent.TimeoutException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Posts jobs to one endpoint, signed as Standard Webhooks. It follows no redirect. */
final class EndpointClient {
    static final int MOST_REPLY_BYTES = 1 << 20;

    private static final int CONNECT_MILLIS = 5000;

    /** A connection that ends within this time was closed before the endpoint had a request on it. */
    private static final long AT_ONCE_MILLIS = 200;

    private final Vertx vertx;
    private final Queue queue;
    private final long timeout;
    private final RequestOptions target;
    private final List<Mac> signers;
    private final HttpClient client;
    private final Set<HttpConnection> used = Collections.newSetFromMap(new WeakHashMap<>());

    EndpointClient(Vertx vertx, Queue queue, PushConfig config) {
        this.vertx = vertx;
        this.queue = queue;
        this.timeout = config.timeout().toMillis();
        this.target = new RequestOptions()
                .setMethod(HttpMethod.POST)
                .setAbsoluteURI(URI.create(config.url().value()).toASCIIString())
                .setConnectTimeout(CONNECT_MILLIS);
        this.signers = config.keys().stream()
                .map(key -> Hmacs.keyed(new SecretKeySpec(key, "HmacSHA256")))
                .toList();
        this.client = vertx.httpClientBuilder()
                .with(new HttpClientOptions().setConnectTimeout(CONNECT_MILLIS).setMaxHeaderSize(64 << 10))
                // One more serves the probe.
                .with(new PoolOptions().setHttp1MaxSize(config.concurrency() + 1))
                // The request that meets a connection's failure reports it.
                .withConnectHandler(connection -> connection.exceptionHandler(failure -> {}))
                .build();
    }

    /** Connects, and sends nothing. Gives why it could not, or else null. It never fails. */
    Future<@Nullable String> probe() {
        return client.request(target).compose(this::hold).otherwise(NetworkFaults::describe);
    }

    /** A proxy accepts a connection even when nothing is behind it, and then closes it. */
    private Future<@Nullable String> hold(HttpClientRequest unsent) {
        Promise<@Nullable String> fault = Promise.promise();
        HttpConnection connection = unsent.exceptionHandler(closed -> {}).connection();
        connection.closeHandler(closed -> fault.tryComplete("it closes each connection at once"));
        vertx.setTimer(AT_ONCE_MILLIS, timer -> {
            fault.tryComplete();
            connection.close();
        });
        return fault.future();
    }

    /** Never fails. */
    Future<Answer> post(LeasedJob job) {
        return post(job, Json.bytes(job.toJson()), true);
    }

    void close() {
        client.close();
    }

    private Future<Answer> post(LeasedJob job, byte[] body, boolean mayRepeat) {
        return client.request(target)
                .compose(
                        request -> send(request, job, body, mayRepeat),
                        failure -> Future.succeededFuture(new Answer.Unreachable(NetworkFaults.describe(failure))));
    }

    private Future<Answer> send(HttpClientRequest request, LeasedJob job, byte[] body, boolean mayRepeat) {
        boolean wasIdle = !used.add(request.connection());
        long sentAt = Deadline.now();
        Future<HttpClientResponse> head =
                sign(request, job, body).exceptionHandler(failure -> {}).send(Buffer.buffer(body));
        return Deadline.within(vertx, timeout, head.compose(EndpointClient::read))
                .recover(failure -> {
                    if (failure instanceof TimeoutException) {
                        request.connection().close();
                        return Future.succeededFuture(new Answer.TimedOut());
                    }
                    // A server may close an idle connection just as a request sets out on it, which is no fault of the
                    // job's.
                    return mayRepeat && wasIdle && head.failed() && Deadline.now() - sentAt < AT_ONCE_MILLIS
                            ? post(job, body, false)
                            : Future.succeededFuture(new Answer.Broken(NetworkFaults.describe(failure)));
                });
    }

    private HttpClientRequest sign(HttpClientRequest request, LeasedJob job, byte[] body) {
        // A job's own id may be used again, or in another queue, and a receiver may drop an id that it has seen.
        String id = "msg_"
                + UUID.nameUUIDFromBytes((queue.redisKey() + ":" + job.timestamp() + ":" + job.id()).getBytes(UTF_8));
        String timestamp = Long.toString(System.currentTimeMillis() / 1000);
        StringJoiner signatures = new StringJoiner(" ");
        for (Mac signer : signers) {
            signer.update((id + "." + timestamp + ".").getBytes(UTF_8));
            signatures.add("v1," + Base64.getEncoder().encodeToString(signer.doFinal(body)));
        }
        if (!signers.isEmpty()) {
            request.putHeader("webhook-signature", signatures.toString());
        }
        return request.putHeader("webhook-id", id)
                .putHeader("webhook-timestamp", timestamp)
                .putHeader(HttpHeaders.USER_AGENT, "Forebay")
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/json");
    }

    private static Future<Answer> read(HttpClientResponse response) {
        Buffer kept = Buffer.buffer();
        // One byte more than is kept shows that the reply was cut.
        response.handler(
                chunk -> kept.appendBuffer(chunk, 0, Math.min(chunk.length(), MOST_REPLY_BYTES + 1 - kept.length())));
        return response.exceptionHandler(failure -> {})
                .end()
                .map(ended -> new Answer.Reply(
                        response.statusCode(),
                        kept.getBytes(0, Math.min(kept.length(), MOST_REPLY_BYTES)),
                        kept.length() > MOST_REPLY_BYTES,
                        response.getHeader(HttpHeaders.RETRY_AFTER)));
    }
}
