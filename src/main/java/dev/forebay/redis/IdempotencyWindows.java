package dev.forebay.redis;

import dev.forebay.base.Resources;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.IdempotencyWindow;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.Script;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The windows of idempotency keys. They have no TTL, since a repeat may wait in an outbox for any time. */
public final class IdempotencyWindows {
    private static final Script COVERS = script("covers");
    private static final Script ENDED = script("ended");
    private static final Script SWEEP = script("sweep");
    private static final Script SWEPT = script("swept");
    private static final int PER_CALL = 1000;

    private final RedisLinks links;

    public IdempotencyWindows(RedisLinks links) {
        this.links = links;
    }

    /** Whether the queue has any, or has had lately. */
    public Future<Boolean> areInUse(Queue queue) {
        Request exists =
                Request.cmd(Command.EXISTS).arg(QueueKeys.marksKey(queue)).arg(QueueKeys.holdsKey(queue));
        return links.call(queue, connection -> connection.send(exists)).map(reply -> reply.toInteger() > 0);
    }

    /**
     * Empty unless a job with this mark and arrival repeats one that has been in Redis. Otherwise it is what that job
     * has after its key's id, which is mostly nothing.
     */
    public Future<Optional<String>> covers(Queue queue, IdempotencyKey mark, long arrivedAt, @Nullable Long knownSkew) {
        long skew = knownSkew != null ? knownSkew : links.nodes().of(queue).assumedSkew();
        return run(COVERS, queue, List.of(mark.key(), arrivedAt + skew, mark.until() + skew))
                .map(reply -> Optional.ofNullable(reply).map(Response::toString));
    }

    /** A page of those that ended between the two times, in that order. It has all that share its last end. */
    public Future<List<IdempotencyWindow>> ended(Queue queue, long after, long before) {
        return run(ENDED, queue, List.of(after, before, PER_CALL))
                .map(reply -> reply.stream().map(IdempotencyWindows::windowOf).toList());
    }

    /** Deletes the windows that no outbox needs. This one needs those at the given places. */
    public Future<Void> sweep(Queue queue, List<IdempotencyWindow> windows, Set<Integer> needed) {
        List<Object> arguments = new ArrayList<>();
        for (int i = 0; i < windows.size(); i++) {
            IdempotencyWindow window = windows.get(i);
            arguments.addAll(List.of(window.member(), window.mark().until(), needed.contains(i) ? 1 : 0));
        }
        return run(SWEEP, queue, arguments).mapEmpty();
    }

    /** Lets other outboxes delete what this one has swept and not needed. Gives whether any window is left. */
    public Future<Boolean> noteSwept(Queue queue, long before) {
        return run(SWEPT, queue, List.of(before)).map(reply -> reply.toInteger() > 0);
    }

    private static IdempotencyWindow windowOf(Response reply) {
        String member = reply.get(0).toString();
        return new IdempotencyWindow(
                member,
                new IdempotencyKey(member.split(":", 2)[0], reply.get(1).toLong()),
                reply.get(2).toLong());
    }

    private Future<Response> run(Script script, Queue queue, List<Object> arguments) {
        return links.call(
                queue,
                connection -> script.run(connection, request -> {
                    QueueKeys.withKeysOfMarks(request, queue).arg(links.nodes().outboxId());
                    arguments.forEach(argument -> request.arg(argument.toString()));
                    return request;
                }));
    }

    private static Script script(String name) {
        return Script.of(Stream.of("prelude", "scores", "windows", "holds", name)
                .map(file -> Resources.text(IdempotencyWindows.class, "marks/" + file + ".lua"))
                .collect(Collectors.joining()));
    }
}
