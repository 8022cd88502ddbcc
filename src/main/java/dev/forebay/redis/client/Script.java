package dev.forebay.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.function.UnaryOperator;

/** A Lua script and the digest that Redis knows it by. */
public record Script(String source, String digest) {
    /**
     * Redis 6.2 keeps a script of this size in the buffer that it was read into. After a large job, that buffer holds
     * megabytes of its memory for good.
     */
    private static final int TOO_MANY_BYTES = 32 << 10;

    /** Leaves out indentation and lines of comment, but keeps the lines' numbers. */
    public static Script of(String lua) {
        String source = lua.replaceAll("(?m)^ *(--.*)?", "");
        byte[] bytes = source.getBytes(UTF_8);
        if (bytes.length >= TOO_MANY_BYTES) {
            throw new IllegalArgumentException("A script has " + bytes.length + " bytes");
        }
        try {
            byte[] digest = MessageDigest.getInstance("SHA-1").digest(bytes);
            return new Script(source, HexFormat.of().formatHex(digest));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Sends the source only to a server that has forgotten it. */
    public Future<Response> run(RedisConnection connection, UnaryOperator<Request> arguments) {
        return connection
                .send(arguments.apply(Request.cmd(Command.EVALSHA).arg(digest)))
                .recover(failure -> RedisFault.of(failure).is("NOSCRIPT")
                        ? connection.send(
                                arguments.apply(Request.cmd(Command.EVAL).arg(source)))
                        : Future.failedFuture(failure));
    }
}
