package dev.forebay.redis;

import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Finds and deletes the receipts and void tokens that no write released.
 *
 * @param graceMillis how long a receipt of this outbox stays past its deadline, in case a row comes to name it
 */
public record Receipts(RedisLinks links, long graceMillis) {
    private static final String GATEWAY = Long.toUnsignedString(new SecureRandom().nextLong(), Character.MAX_RADIX);
    /** Another outbox sweeps its own receipts, unless it is gone for good. */
    private static final Duration KEPT_FOR_OTHERS = Duration.ofDays(30);

    private static final AtomicLong WRITES = new AtomicLong();

    /**
     * Part of a queue's receipts.
     *
     * @param overdue tokens so far past their deadline that no new row can name them
     * @param next the cursor of the next page, or {@link #FIRST_PAGE} after the last
     */
    public record Page(List<String> overdue, int size, String next) {}

    public static final String FIRST_PAGE = "0";

    /**
     * A token starts with its deadline, so that a void needs no other record of its age. It ends with the id of the
     * outbox whose rows may name it. A token of format 1 has no such ending.
     */
    static String newToken(long deadline, String outboxId) {
        return deadline + "-" + GATEWAY + "-" + Long.toString(WRITES.incrementAndGet(), Character.MAX_RADIX) + "-"
                + outboxId;
    }

    static boolean isOverdue(String token, String outboxId, long graceMillis, long now) {
        String[] parts = token.split("-", -1);
        boolean isOwn = parts.length < 4 || parts[3].equals(outboxId);
        return Long.parseLong(parts[0]) < now - (isOwn ? graceMillis : KEPT_FOR_OTHERS.toMillis());
    }

    public Future<Page> scan(Queue queue, String cursor) {
        long now = links.nodes().of(queue).earliestTime();
        Request scan = Request.cmd(Command.HSCAN, QueueKeys.receiptsKey(queue), cursor, "COUNT", 500);
        return send(queue, scan).map(reply -> {
            Response fields = reply.get(1);
            List<String> overdue = new ArrayList<>();
            for (int i = 0; i < fields.size(); i += 2) {
                String token = fields.get(i).toString();
                if (isOverdue(token, links.nodes().outboxId(), graceMillis, now)) {
                    overdue.add(token);
                }
            }
            return new Page(overdue, fields.size() / 2, reply.get(0).toString());
        });
    }

    public Future<Void> delete(Queue queue, List<String> tokens) {
        if (tokens.isEmpty()) {
            return Future.succeededFuture();
        }
        Request delete = Request.cmd(Command.HDEL).arg(QueueKeys.receiptsKey(queue));
        tokens.forEach(delete::arg);
        return send(queue, delete).mapEmpty();
    }

    private Future<Response> send(Queue queue, Request request) {
        return links.call(queue, connection -> connection.send(request));
    }
}
