package dev.forebay.drain;

import dev.forebay.job.Job;
import dev.forebay.job.StoredJob;
import dev.forebay.outbox.BatchSelector;
import dev.forebay.outbox.ReplayLog.Position;
import dev.forebay.queue.Queue;
import dev.forebay.queue.ReleaseConfig;
import dev.forebay.redis.BatchLimits;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses one queue's next batch: by priority, as aging has raised it; then group by group in turn, within each one's
 * limit; then by the priority within the group, and by arrival.
 */
final class ReleaseOrder {
    private static final int MOST_PRIORITIES = 1000;

    /**
     * With aging, the most urgent job can have any priority. The search covers this many priorities that can release a
     * job, and those of the oldest rows.
     */
    private static final int PRIORITIES_COMPARED = 10;

    /** {@code round} is its place within its group, and {@code place} that of its group in the round. */
    private record Candidate(BatchSelector.Head head, long seq, int priority, int urgency, int round, int place) {}

    /** The priorities that are yet to be searched, and those of the oldest rows. */
    private record Priorities(NavigableSet<Integer> left, List<Integer> ofOldest) {}

    /** The next batch's rows, which are right only if the backlog is then at this revision. */
    private record ReadAhead(long revision, Future<List<StoredJob>> rows) {}

    private final Queue queue;
    private final String key;
    private final Supplier<Instant> redisTime;
    private final ReleaseConfig release;
    private final BatchSelector selector;

    /** Each priority has a round of its own, or an urgent group's jobs would keep deciding whose turn it is below. */
    private final Map<Integer, String> lastGroups = new HashMap<>();

    private @Nullable ReadAhead readAhead;

    ReleaseOrder(Queue queue, String key, BatchSelector selector, Supplier<Instant> redisTime) {
        this.key = key;
        this.redisTime = redisTime;
        this.queue = queue;
        this.release = queue.config().release();
        this.selector = selector;
    }

    Future<List<StoredJob>> next(Position at, int maxRows, long maxBytes) {
        ReadAhead ahead = readAhead;
        dropReadAhead();
        if (ahead != null && ahead.revision() == at.revision() && maxRows == BatchLimits.JOBS) {
            return ahead.rows();
        }
        if (isFixed()) {
            return after(List.of(), at, maxRows, maxBytes);
        }
        return priorities()
                .compose(priorities -> collect(priorities, at.lastSeq(), maxRows, new ArrayList<>()))
                .map(candidates -> choose(candidates, maxRows))
                .compose(seqs ->
                        seqs.isEmpty() ? Future.succeededFuture(List.of()) : selector.rows(key, seqs, true, maxBytes));
    }

    /** Gives a few jobs that a worker can take at once. */
    Future<List<StoredJob>> nextReady(Position at, int maxRows, long maxBytes) {
        return queue.waitingLimit() > 0
                ? next(at, maxRows, maxBytes)
                : selector.nextReady(key, at.lastSeq(), redisTime.get(), maxRows, maxBytes);
    }

    /** Reads the next batch while Redis takes this one. Only a full batch suggests more rows, and room for them. */
    void readAhead(Position before, List<Long> batch, long maxBytes) {
        if (batch.size() == BatchLimits.JOBS && isFixed()) {
            // Opening and closing the batch are a revision each.
            readAhead = new ReadAhead(before.revision() + 2, after(batch, before, BatchLimits.JOBS, maxBytes));
        }
    }

    void dropReadAhead() {
        readAhead = null;
    }

    /** Takes the jobs that a batch has added to Redis, and whether all its rows have left the outbox. */
    void released(List<Job> jobs, boolean allTaken) {
        if (!allTaken) {
            dropReadAhead();
        }
        if (release.groups() != null) {
            jobs.forEach(job ->
                    lastGroups.put(job.options().priority(), job.options().group()));
        }
    }

    /** Whether the order depends neither on the time nor on what was released last. */
    private boolean isFixed() {
        return release.groups() == null && release.aging() == null;
    }

    private Future<List<StoredJob>> after(List<Long> rows, Position at, int maxRows, long maxBytes) {
        return selector.next(key, at.lastSeq(), rows, maxRows, maxBytes).map(ReleaseOrder::inOrderOfArrival);
    }

    /** Redis sorts a batch by priority itself, and of two jobs that repeat each other the first must come first. */
    private static List<StoredJob> inOrderOfArrival(List<StoredJob> rows) {
        return rows.stream()
                .sorted(Comparator.comparingLong(row -> Math.abs(row.turn())))
                .toList();
    }

    private Future<Priorities> priorities() {
        return selector.priorities(key, MOST_PRIORITIES)
                .compose(urgent -> release.aging() == null
                        ? Future.succeededFuture(toSearch(urgent, List.of()))
                        : selector.prioritiesOfOldest(key, BatchLimits.JOBS).map(oldest -> toSearch(urgent, oldest)));
    }

    private Priorities toSearch(List<Integer> urgent, List<Integer> oldest) {
        List<Integer> ofOldest =
                oldest.stream().sorted().limit(2 * PRIORITIES_COMPARED).toList();
        NavigableSet<Integer> left = new TreeSet<>(urgent);
        left.addAll(ofOldest);
        lastGroups.keySet().retainAll(left);
        return new Priorities(left, ofOldest);
    }

    private Future<List<Candidate>> collect(Priorities priorities, long lastSeq, int maxRows, List<Candidate> found) {
        if (release.aging() != null
                && found.stream().map(Candidate::priority).distinct().count() >= PRIORITIES_COMPARED) {
            priorities.left().retainAll(priorities.ofOldest());
        }
        Integer priority = priorities.left().pollFirst();
        if (priority == null) {
            return Future.succeededFuture(found);
        }
        return selector.heads(queue, key, priority, lastGroups.getOrDefault(priority, ""), lastSeq, maxRows)
                .compose(heads -> {
                    boolean hasMore = add(priority, heads, found);
                    return release.aging() == null && (hasMore || found.size() >= maxRows)
                            ? Future.succeededFuture(found)
                            : collect(priorities, lastSeq, maxRows, found);
                });
    }

    /** Gives whether the priority may have further rows that can be released. */
    private boolean add(int priority, List<BatchSelector.Head> heads, List<Candidate> found) {
        long now = redisTime.get().toEpochMilli();
        boolean hasMore = false;
        String group = "";
        int round = 0;
        int place = 0;
        for (BatchSelector.Head head : heads) {
            Long seq = head.seq();
            if (seq == null) {
                lastGroups.put(priority, head.group());
                break;
            }
            round = head.group().equals(group) ? round + 1 : 1;
            place += round == 1 ? 1 : 0;
            group = head.group();
            int urgency = release.aging() == null
                    ? priority
                    : release.aging().priorityAfter(priority, now - head.arrivedAt());
            found.add(new Candidate(head, seq, priority, urgency, round, place));
            hasMore |= round == head.share() && round < head.allowance();
        }
        return hasMore;
    }

    private List<Long> choose(List<Candidate> candidates, int maxRows) {
        Comparator<Candidate> order = Comparator.comparingInt(Candidate::urgency);
        if (release.groups() != null) {
            order = order.thenComparingInt(Candidate::round).thenComparingInt(Candidate::place);
        }
        candidates.sort(order.thenComparingLong(candidate -> candidate.head().turn()));
        Map<String, Integer> taken = new HashMap<>();
        List<Long> chosen = new ArrayList<>();
        int leastUrgent = Integer.MAX_VALUE;
        for (Candidate next : candidates) {
            if (chosen.size() == maxRows || next.urgency() > leastUrgent) {
                break;
            }
            // A group's limit covers all its priorities together.
            if (taken.merge(next.head().group(), 1, Integer::sum) <= next.head().allowance()) {
                chosen.add(next.seq());
                // The rows behind this one have not been read, and may be as urgent.
                if (next.round() == next.head().share()
                        && next.round() < next.head().allowance()) {
                    leastUrgent = next.urgency();
                }
            }
        }
        return chosen;
    }
}
