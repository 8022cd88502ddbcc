package dev.forebay.redis.client;

import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;

/** A connection as one caller has it. It only sends, since the connection belongs to its link. */
public interface CommandSender {
    Future<Response> send(Request request);

    default Future<Response> send(Command command, Object... arguments) {
        return send(Request.cmd(command, arguments));
    }
}
