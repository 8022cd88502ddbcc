package dev.forebay.consume;

import dev.forebay.base.Rota;
import dev.forebay.queue.Queue;
import dev.forebay.redis.stream.Leases.Look;
import dev.forebay.redis.stream.Leases.Sight;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches the consumer groups that have nothing to lease, for one event loop, at a cost that has a bound however many
 * they are. A write by this gateway wakes a stream's groups at once. For all else the streams take turns: in a quick
 * round that finds new events, and in a slower one that also finds retries and leases that have run out.
 */
final class QuietGroups {
    /** Of all event loops together, on each tick. */
    private static final int STREAMS_PER_TICK = 200;

    private static final int GROUPS_PER_TICK = 40;

    /** Redis serves nobody else during a call. */
    private static final int STREAMS_PER_CALL = 250;

    /** How Redis is asked. */
    interface Looks {
        /** Streams whose servers are equal can share a call. */
        Object serverOf(Queue stream);

        Future<List<Sight>> look(List<Look> looks);
    }

    private static final class Watched {
        final Queue queue;
        final Map<String, Runnable> sleepers = new LinkedHashMap<>();

        @Nullable
        String tips;

        boolean isLookedAt;

        /** Whether its turn in the slow round has come. */
        boolean isDueInFull;

        /** Whether a group has fallen asleep that the look under way does not know of. */
        boolean hasNewcomer;

        Watched(Queue queue) {
            this.queue = queue;
        }
    }

    private final Looks redis;
    private final int eventLoops;
    private final Map<Queue, Watched> byQueue = new ConcurrentHashMap<>();
    private final Set<Watched> due = new LinkedHashSet<>();
    private final Rota<Watched> quickRound = new Rota<>(byQueue::values);
    private final Rota<Watched> slowRound = new Rota<>(byQueue::values);

    QuietGroups(Looks redis, int eventLoops) {
        this.redis = redis;
        this.eventLoops = eventLoops;
    }

    /** Takes a group that has just found nothing, and runs {@code wake} once it may find something. */
    void add(Queue queue, String group, Runnable wake) {
        Watched stream = byQueue.computeIfAbsent(queue, Watched::new);
        stream.sleepers.put(group, wake);
        stream.hasNewcomer = true;
        due.add(stream);
    }

    void remove(Queue queue, String group) {
        Watched stream = byQueue.get(queue);
        if (stream != null) {
            stream.sleepers.remove(group);
            forgetIfEmpty(stream);
        }
    }

    /** Has the stream looked at on the next tick, out of turn. */
    void hurry(Queue queue) {
        Watched stream = byQueue.get(queue);
        if (stream != null) {
            due.add(stream);
        }
    }

    /** Safe on any thread. */
    boolean watches(Queue queue) {
        return !byQueue.isEmpty() && byQueue.containsKey(queue);
    }

    boolean isEmpty() {
        return byQueue.isEmpty();
    }

    void wakeAll(Queue queue) {
        Watched stream = byQueue.get(queue);
        if (stream != null) {
            wake(stream, null);
        }
    }

    /** Gives a future that succeeds once the looks are answered, or have failed. */
    Future<?> tick() {
        for (Watched stream : slowRound.next(Math.max(1, GROUPS_PER_TICK / eventLoops), one -> one.sleepers.size())) {
            stream.isDueInFull = true;
            due.add(stream);
        }
        due.addAll(quickRound.next(Math.max(1, STREAMS_PER_TICK / eventLoops)));
        Map<Object, List<Watched>> byServer = due.stream()
                .filter(stream -> !stream.isLookedAt && !stream.sleepers.isEmpty())
                .collect(Collectors.groupingBy(stream -> redis.serverOf(stream.queue)));
        due.removeIf(stream -> !stream.isLookedAt);
        List<Future<?>> calls = new ArrayList<>();
        for (List<Watched> streams : byServer.values()) {
            for (int from = 0; from < streams.size(); from += STREAMS_PER_CALL) {
                calls.add(look(streams.subList(from, Math.min(streams.size(), from + STREAMS_PER_CALL))));
            }
        }
        return Future.join(calls).otherwiseEmpty();
    }

    private Future<?> look(List<Watched> streams) {
        List<Look> looks = new ArrayList<>();
        for (Watched stream : streams) {
            looks.add(
                    stream.isDueInFull || stream.tips == null
                            ? new Look(stream.queue, List.copyOf(stream.sleepers.keySet()), null)
                            : new Look(stream.queue, List.of(), stream.tips));
            stream.isLookedAt = true;
            stream.isDueInFull = false;
            stream.hasNewcomer = false;
        }
        return redis.look(looks).andThen(sights -> {
            for (int i = 0; i < streams.size(); i++) {
                // After a failure, each group's own lease tells its consumers why.
                see(streams.get(i), sights.succeeded() ? sights.result().get(i) : new Sight(null, null));
            }
        });
    }

    private void see(Watched stream, Sight sight) {
        stream.isLookedAt = false;
        // New tips may lie past an event that the newcomer has yet to read.
        stream.tips = stream.hasNewcomer && !Objects.equals(stream.tips, sight.tips()) ? null : sight.tips();
        wake(stream, sight.ready());
    }

    /** Without names, it wakes all the groups. */
    private void wake(Watched stream, @Nullable List<String> groups) {
        List<Runnable> woken = (groups == null ? List.copyOf(stream.sleepers.keySet()) : groups)
                .stream()
                        .flatMap(group -> Stream.ofNullable(stream.sleepers.remove(group)))
                        .toList();
        forgetIfEmpty(stream);
        woken.forEach(Runnable::run);
    }

    private void forgetIfEmpty(Watched stream) {
        if (stream.sleepers.isEmpty()) {
            byQueue.remove(stream.queue, stream);
        }
    }
}
