package dev.forebay.outbox.disk;

import dev.forebay.job.IdempotencyWindow;
import dev.forebay.outbox.RecordsInUse;
import dev.forebay.outbox.disk.file.Sql;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

record DiskRecordsInUse(DiskOutbox outbox) implements RecordsInUse {
    /** A row's key may end with a former one. */
    private static final List<String> OUT_OF_TURN = List.of(
            outOfTurn(
                    "outbox_keys_out_of_turn",
                    "substr(dedup_key, 1, 12) = substr(?1, 1, 12) AND dedup_key IS NOT NULL"),
            outOfTurn(
                    "outbox_former_keys_out_of_turn",
                    "substr(dedup_key, 23, 12) = substr(?1, 1, 12) AND length(dedup_key) = 44"));

    @Override
    public Future<Set<String>> tokens(List<String> tokens) {
        return outbox.run(sql -> Set.copyOf(sql.texts("""
                SELECT DISTINCT token FROM outbox INDEXED BY outbox_in_doubt
                WHERE token IS NOT NULL AND token IN (SELECT value FROM json_each(?))""", tokens)));
    }

    @Override
    public Future<Long> firstArrival(Queue queue, long skew) {
        return outbox.runOn(queue, (sql, key) -> firstArrival(sql, key, skew));
    }

    /**
     * Rows that wait in the order of their arrival need every window that has ended since the first of them came. Other
     * rows need only the windows of their own key.
     */
    @Override
    public Future<Set<Integer>> windows(Queue queue, long skew, long graceMillis, List<IdempotencyWindow> windows) {
        return outbox.runOn(queue, (sql, key) -> {
            long first = firstArrival(sql, key, skew);
            return IntStream.range(0, windows.size())
                    .filter(i -> windows.get(i).key().until() + graceMillis >= first
                            || isNeededOutOfTurn(sql, windows.get(i), skew, graceMillis))
                    .boxed()
                    .collect(Collectors.toSet());
        });
    }

    private static long firstArrival(Sql sql, String own, long skew) {
        return Tables.withTwins(sql, own).stream()
                .flatMap(key -> sql
                        .first(
                                "SELECT arrived_at + coalesce(skew, ?) FROM outbox WHERE queue = ? AND state = 'pending' ORDER BY seq LIMIT 1",
                                row -> row.getLong(1),
                                skew,
                                key)
                        .stream())
                .reduce(Long.MAX_VALUE, Math::min);
    }

    private static boolean isNeededOutOfTurn(Sql sql, IdempotencyWindow window, long skew, long graceMillis) {
        return OUT_OF_TURN.stream()
                .anyMatch(query -> sql.number(
                                query, window.key().digest(), window.key().until(), skew, graceMillis, window.length())
                        > 0);
    }

    private static String outOfTurn(String index, String hasKey) {
        return """
                SELECT 1 FROM outbox INDEXED BY %s
                WHERE %s AND (state <> 'pending' OR release_at <> arrived_at + coalesce(skew, 0))
                  AND ?2 - coalesce(skew, ?3) BETWEEN arrived_at - ?4 AND dedup_until + ?4 + max(?5, dedup_until - arrived_at)
                LIMIT 1""".formatted(index, hasKey);
    }
}
