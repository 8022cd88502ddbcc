package dev.forebay.redis;

import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.IdempotencyWindow;
import dev.forebay.queue.Queue;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The windows of idempotency keys. They have no TTL, since a repeat may wait in an outbox for any time. */
public record IdempotencyWindows(RedisLinks links) {
    private static final Script COVERS = Script.of("idempotency/covers");
    private static final Script ENDED = Script.of("idempotency/ended");
    private static final Script ENDED_PACKED = Script.of("idempotency/ended-packed");
    private static final Script SWEEP = Script.of("idempotency/sweep");
    private static final Script SWEPT = Script.of("idempotency/swept");
    private static final Script LEAVE = Script.of("idempotency/leave");
    private static final int PER_CALL = 1000;

    /**
     * The ended windows among a part of the packed ones.
     *
     * @param next the position of the next page, or null after the last
     * @param canWait too few have ended for a walk through all to be worth it, so there is no page
     */
    public record PackedPage(
            List<IdempotencyWindow> windows, @Nullable Long next, boolean canWait) {}

    /** Whether the queue has any windows, or has had lately. */
    public Future<Boolean> areInUse(Queue queue) {
        Request exists = Request.cmd(
                Command.EXISTS,
                QueueKeys.windowsKey(queue),
                QueueKeys.packedWindowsKey(queue),
                QueueKeys.pinsKey(queue));
        return links.call(queue, connection -> connection.send(exists)).map(reply -> reply.toInteger() > 0);
    }

    /**
     * Empty unless a job with this key and arrival repeats one that has been in Redis. Otherwise it is the suffix that
     * the earlier job's id has after the key's id, which is mostly the empty text.
     */
    public Future<Optional<String>> covers(Queue queue, IdempotencyKey key, long arrivedAt, @Nullable Long knownSkew) {
        long skew = knownSkew != null ? knownSkew : links.nodes().of(queue).assumedSkew();
        Script.Call call =
                COVERS.with("key", key.own()).with("former_key", key.former()).with("key_since", arrivedAt + skew);
        return run(queue, call.with("key_until", key.until() + skew))
                .map(reply -> Optional.ofNullable(reply).map(Response::toString));
    }

    /** A page of the windows that ended between the two times, earliest first. It never ends within a millisecond. */
    public Future<List<IdempotencyWindow>> ended(Queue queue, long after, long before) {
        return run(queue, ENDED.with("after", after).with("before", before).with("limit", PER_CALL))
                .map(reply -> ScriptReply.each(reply, IdempotencyWindows::windowOf));
    }

    /** The first page is at position 0. */
    public Future<PackedPage> endedPacked(Queue queue, long position, long before) {
        return run(queue, ENDED_PACKED.with("position", position).with("before", before))
                .map(ScriptReply::new)
                .map(reply -> new PackedPage(
                        reply.records("windows", IdempotencyWindows::windowOf),
                        reply.isTrue("next") ? reply.number("next") : null,
                        reply.isTrue("can_wait")));
    }

    /** Deletes the windows that no outbox needs. This one needs those whose indexes are in {@code needed}. */
    public Future<Void> sweep(Queue queue, List<IdempotencyWindow> windows, Set<Integer> needed) {
        Script.Call call = SWEEP.call();
        for (int i = 0; i < windows.size(); i++) {
            IdempotencyWindow window = windows.get(i);
            call.row().column("window", window.member()).column("is_needed", needed.contains(i));
            call.column("ends_at", window.key().until());
        }
        return run(queue, call).mapEmpty();
    }

    /** Lets other outboxes delete what this one has swept and not needed. A complete sweep saw the packed windows. */
    public Future<Void> noteSwept(Queue queue, long before, boolean isComplete) {
        return run(queue, SWEPT.with("before", before).with("is_complete", isComplete))
                .mapEmpty();
    }

    /** Lets other outboxes delete windows without this one's word, until it next sweeps. */
    public Future<Void> leave(Queue queue) {
        return run(queue, LEAVE.call()).mapEmpty();
    }

    private static IdempotencyWindow windowOf(ScriptReply reply) {
        String member = reply.text("window");
        IdempotencyKey key = new IdempotencyKey(member.split(":", 2)[0], reply.number("ends_at"));
        return new IdempotencyWindow(member, key, reply.number("length"));
    }

    Future<Response> run(Queue queue, Script.Call call) {
        QueueKeys.withWindows(call, queue).offer("outbox", links.nodes().outboxId());
        return links.call(queue, call::run);
    }
}
