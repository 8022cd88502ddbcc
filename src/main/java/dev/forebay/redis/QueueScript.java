package dev.forebay.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Resources;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A script that works on one queue, put together from Lua files. It gets the queue's keys and settings. */
public final class QueueScript {
    private final String body;
    private final Script script;
    private final boolean needsDeadline;

    private QueueScript(String body, boolean needsDeadline) {
        this.body = body;
        this.script = Script.of(lua("prelude") + (needsDeadline ? lua("on-time") : "") + body);
        this.needsDeadline = needsDeadline;
    }

    public static QueueScript of(String... files) {
        return new QueueScript("", false).and(files);
    }

    public QueueScript and(String... files) {
        return new QueueScript(
                body + Stream.of(files).map(QueueScript::lua).collect(Collectors.joining()), needsDeadline);
    }

    /** One that runs on a full Redis too, and does nothing once its caller has given up. */
    public QueueScript asChange() {
        return new QueueScript(body, true);
    }

    /** A small call, within the server's timeout. Each argument goes as its text, unless it is bytes. */
    public Future<Response> call(RedisLinks links, Queue queue, Object... arguments) {
        return links.call(queue, exchange(links.nodes().of(queue), queue, arguments));
    }

    /** As {@link #call}, but waits for replicas or the disk if the queue does. */
    public Future<Response> write(RedisLinks links, Queue queue, Object... arguments) {
        return links.write(queue, exchange(links.nodes().of(queue), queue, arguments));
    }

    Future<Response> run(RedisConnection connection, Queue queue, UnaryOperator<Request> arguments) {
        return script.run(
                connection,
                request -> arguments.apply(QueueKeys.withKeys(request, queue)
                        .arg(DurableDriver.of(queue).policy())));
    }

    private Function<RedisConnection, Future<Response>> exchange(RedisNode node, Queue queue, Object... arguments) {
        long deadline = node.earliestTime() + node.config().timeout().toMillis();
        return connection -> run(connection, queue, request -> {
            if (needsDeadline) {
                request.arg(deadline);
            }
            for (Object argument : arguments) {
                request.arg(
                        argument instanceof byte[] bytes
                                ? bytes
                                : argument.toString().getBytes(UTF_8));
            }
            return request;
        });
    }

    private static String lua(String name) {
        return Resources.text(QueueScript.class, name + ".lua");
    }
}
