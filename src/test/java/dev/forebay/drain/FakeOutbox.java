package dev.forebay.drain;

import static io.vertx.core.Future.succeededFuture;

import dev.forebay.job.StoredJob;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.BatchSelector;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.outbox.RowState;
import dev.forebay.outbox.Surveys;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps rows and batches in memory, and lists the calls that it gets. */
final class FakeOutbox implements ReplayLog, BatchSelector, Surveys {
    /** One backlog. */
    static final class Table {
        final TreeMap<Long, StoredJob> pending = new TreeMap<>();
        final List<Kept> kept = new ArrayList<>();
        long revision;
        long number;
        boolean lockedByAnother;
        long limitedMillis;
        Instant firstEvent = Instant.EPOCH;

        @Nullable
        Batch open;

        @Nullable
        Long pausedAfter;

        Position position() {
            return new Position(revision, lockedByAnother, open, pausedAfter);
        }
    }

    /** What to answer instead, once, to the next call of that name. */
    final Map<String, Supplier<Future<?>>> instead = new HashMap<>();

    /** The times that rows were expired or woken by. */
    final List<Instant> cutoffs = new ArrayList<>();

    LongSupplier extraTime = () -> 0;

    private final Map<String, Table> tables = new HashMap<>();
    private final List<String> calls;

    FakeOutbox(List<String> calls) {
        this.calls = calls;
    }

    Table table(String key) {
        return tables.computeIfAbsent(key, absent -> new Table());
    }

    @Override
    public Future<Position> read(String key) {
        return call("read", table(key)::position);
    }

    @Override
    public Future<Optional<Batch>> open(
            Queue queue, String key, @Nullable Long revision, boolean onlySettles, List<Long> rows) {
        Table table = table(key);
        return call(onlySettles ? "openToSettle" : "open", () -> {
            if (table.open != null || (revision == null ? table.lockedByAnother : revision != table.revision)) {
                return Optional.empty();
            }
            table.revision++;
            table.open = new Batch(++table.number, "record", rows);
            return Optional.of(table.open);
        });
    }

    @Override
    public Future<Boolean> confirm(String key, Batch batch) {
        return call("confirm", () -> batch.equals(table(key).open));
    }

    @Override
    public Future<Optional<Position>> close(
            Queue queue, String key, Batch batch, List<Long> taken, int requeued, List<Kept> kept) {
        Table table = table(key);
        return call("close", () -> {
            taken.forEach(table.pending::remove);
            for (Kept row : kept) {
                table.pending.computeIfPresent(
                        row.seq(),
                        (seq, was) ->
                                row.state() == RowState.PENDING ? new StoredJob(seq, seq, was.job(), null) : null);
            }
            table.kept.addAll(kept);
            table.open = null;
            table.revision++;
            return Optional.of(table.position());
        });
    }

    @Override
    public Future<Void> renumber(String key, Batch batch, long highestInRedis) {
        return call("renumber above " + highestInRedis, () -> null);
    }

    @Override
    public Future<Integer> expire(String key, Instant happenedBefore, long assumedSkew) {
        cutoffs.add(happenedBefore);
        return call("expire", () -> 0);
    }

    @Override
    public Future<Void> wake(String key, Instant dueBy) {
        cutoffs.add(dueBy);
        return call("wake", () -> null);
    }

    @Override
    public Future<Void> noteHeld(String key) {
        return call("noteHeld", () -> null);
    }

    @Override
    public Future<Void> renewLock(String key) {
        return call("renewLock", () -> null);
    }

    @Override
    public Future<Void> releaseLock(@Nullable String key) {
        return call(key == null ? "releaseAllLocks" : "releaseLock", () -> null);
    }

    @Override
    public Future<Boolean> merge(Backlog unmerged) {
        return call("merge", () -> false);
    }

    @Override
    public BatchSelector withExtraTime(LongSupplier millis) {
        extraTime = millis;
        return this;
    }

    @Override
    public Future<List<StoredJob>> next(
            Queue queue, String key, long lastSeq, List<Long> leftOut, Instant now, int maxRows, long maxBytes) {
        return call(
                leftOut.isEmpty() ? "select" : "selectAhead",
                () -> upTo(key, lastSeq)
                        .filter(row -> !leftOut.contains(row.seq()))
                        .sorted(Comparator.comparingInt(
                                row -> row.job().options().priority()))
                        .limit(maxRows)
                        .toList());
    }

    @Override
    public Future<List<StoredJob>> nextReady(String key, long lastSeq, Instant dueBy, int maxRows, long maxBytes) {
        return call(
                "selectReady",
                () -> upTo(key, lastSeq)
                        .filter(row -> row.job().options().delay() == 0)
                        .limit(maxRows)
                        .toList());
    }

    @Override
    public Future<List<StoredJob>> inDoubt(String key, int maxRows) {
        return call(
                "inDoubt",
                () -> upTo(key, Long.MAX_VALUE)
                        .filter(row -> row.unconfirmed() != null)
                        .limit(maxRows)
                        .toList());
    }

    @Override
    public Future<List<StoredJob>> rows(String key, List<Long> seqs, boolean withData, long maxBytes) {
        Map<Long, StoredJob> pending = table(key).pending;
        return call(
                withData ? "rows" : "rowsWithoutData",
                () -> seqs.stream()
                        .filter(pending::containsKey)
                        .map(pending::get)
                        .toList());
    }

    @Override
    public Future<Map<String, Chores>> chores(List<String> keys, Map<String, Long> assumedSkews) {
        return call(
                "chores",
                () -> keys.stream()
                        .collect(Collectors.toMap(
                                key -> key,
                                key -> new Chores(
                                        table(key).open != null
                                                || upTo(key, Long.MAX_VALUE).anyMatch(row -> row.unconfirmed() != null),
                                        assumedSkews.containsKey(key) ? table(key).firstEvent : null))));
    }

    @Override
    public Future<Map<String, Delays>> delays(List<String> keys) {
        return call(
                "delays",
                () -> keys.stream()
                        .collect(Collectors.toMap(
                                key -> key,
                                key -> new Delays(table(key).lockedByAnother ? 2000 : 0, table(key).limitedMillis))));
    }

    @Override
    public Future<Void> vouch(String witness, List<String> added, List<String> withdrawn) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Future<Map<String, SortedMap<Integer, Long>>> priorities(List<String> keys) {
        throw new UnsupportedOperationException();
    }

    private Stream<StoredJob> upTo(String key, long lastSeq) {
        return table(key).pending.headMap(lastSeq, true).values().stream();
    }

    @SuppressWarnings("unchecked")
    private <T> Future<T> call(String name, Supplier<T> answer) {
        calls.add(name);
        Supplier<Future<?>> other = instead.remove(name);
        return other != null ? (Future<T>) other.get() : succeededFuture(answer.get());
    }
}
