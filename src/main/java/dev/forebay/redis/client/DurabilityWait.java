package dev.forebay.redis.client;

import dev.forebay.base.Deadline;
import dev.forebay.queue.WaitConfig;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;

/** Waits for replicas or the append-only file. Redis counts only up to the last write of the same connection. */
public final class DurabilityWait {
    private static final Command WAITAOF = Command.create("waitaof");

    private DurabilityWait() {}

    /** The deadline is on {@link Deadline#now}'s clock. */
    public static Future<Void> await(CommandSender connection, WaitConfig wait, long deadline) {
        Future<Void> synced = wait.aof() ? awaitFile(connection, deadline) : Future.succeededFuture();
        return wait.replicas() == 0 ? synced : synced.compose(done -> awaitReplicas(connection, wait, deadline));
    }

    private static Future<Void> awaitFile(CommandSender connection, long deadline) {
        return send(connection, Request.cmd(WAITAOF).arg(1).arg(0), deadline)
                .compose(counts -> counts.get(0).toInteger() > 0
                        ? Future.succeededFuture()
                        : unconfirmed("the file was not synced in time"));
    }

    private static Future<Void> awaitReplicas(CommandSender connection, WaitConfig wait, long deadline) {
        return send(connection, Request.cmd(Command.WAIT).arg(wait.replicas()), deadline)
                .compose(count -> count.toInteger() >= wait.replicas()
                        ? Future.succeededFuture()
                        : unconfirmed(count + " answered in time"));
    }

    private static Future<Response> send(CommandSender connection, Request request, long deadline) {
        // To Redis, 0 means for ever.
        long millis = Math.max(1, deadline - Deadline.now());
        return connection.send(request.arg(millis)).recover(failure -> {
            RedisFault fault = RedisFault.of(failure);
            return fault.isOfTheServer() ? Future.failedFuture(failure) : unconfirmed(fault.detail());
        });
    }

    private static <T> Future<T> unconfirmed(String why) {
        return new RedisFault(RedisFault.UNCONFIRMED, why).asFailure();
    }
}
