package dev.forebay.push;

import dev.forebay.base.Deadline;
import dev.forebay.base.NetworkFaults;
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
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Sends requests to one endpoint, on one event loop. It follows no redirect. */
public final class EndpointClient {
    static final int MOST_REPLY_BYTES = 1 << 20;

    private static final int CONNECT_MILLIS = 5000;

    /** A connection that ends within this time was closed before the endpoint had a request on it. */
    private static final long AT_ONCE_MILLIS = 200;

    private final Vertx vertx;
    private final long timeout;
    private final String url;
    private final RequestOptions target;
    private final HttpClient client;
    private final Set<HttpConnection> used = Collections.newSetFromMap(new WeakHashMap<>());

    public EndpointClient(Vertx vertx, String url, Duration timeout, int concurrency) {
        this.vertx = vertx;
        this.timeout = timeout.toMillis();
        this.url = URI.create(url).toASCIIString();
        this.target = optionsFor("POST", this.url);
        this.client = vertx.httpClientBuilder()
                .with(new HttpClientOptions().setConnectTimeout(CONNECT_MILLIS).setMaxHeaderSize(64 << 10))
                // One more serves the probe.
                .with(new PoolOptions().setHttp1MaxSize(concurrency + 1))
                // The request that meets a connection's failure reports it.
                .withConnectHandler(connection -> connection.exceptionHandler(failure -> {}))
                .build();
    }

    /** Connects, and sends nothing. Gives why it could not, or else null. It never fails. */
    public Future<@Nullable String> probe() {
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
    public Future<Answer> send(Outgoing outgoing) {
        return send(outgoing, true);
    }

    void close() {
        client.close();
    }

    private static RequestOptions optionsFor(String method, String url) {
        return new RequestOptions()
                .setMethod(HttpMethod.valueOf(method))
                .setAbsoluteURI(url)
                .setConnectTimeout(CONNECT_MILLIS);
    }

    private Future<Answer> send(Outgoing outgoing, boolean mayRepeat) {
        // Every push goes to the same URL, which is parsed only once.
        boolean isToTarget = outgoing.method().equals("POST") && outgoing.url().equals(url);
        return client.request(isToTarget ? target : optionsFor(outgoing.method(), outgoing.url()))
                .compose(
                        request -> send(request, outgoing, mayRepeat),
                        failure -> Future.succeededFuture(new Answer.Unreachable(NetworkFaults.describe(failure))));
    }

    private Future<Answer> send(HttpClientRequest request, Outgoing outgoing, boolean mayRepeat) {
        boolean wasIdle = !used.add(request.connection());
        long sentAt = Deadline.now();
        outgoing.headers().forEach(request::putHeader);
        Future<HttpClientResponse> head =
                request.exceptionHandler(failure -> {}).send(Buffer.buffer(outgoing.body()));
        return Deadline.within(vertx, timeout, head.compose(EndpointClient::read))
                .recover(failure -> {
                    if (failure instanceof TimeoutException) {
                        request.connection().close();
                        return Future.succeededFuture(new Answer.TimedOut());
                    }
                    // A server may close an idle connection just as a request sets out on it, which is no fault of the
                    // job's.
                    return mayRepeat && wasIdle && head.failed() && Deadline.now() - sentAt < AT_ONCE_MILLIS
                            ? send(outgoing, false)
                            : Future.succeededFuture(new Answer.Broken(NetworkFaults.describe(failure)));
                });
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
