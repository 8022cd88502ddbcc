package dev.forebay.push;

import dev.forebay.consume.StreamConsumers;
import dev.forebay.queue.Queue;
import dev.forebay.redis.Settlement;
import dev.forebay.redis.bullmq.BullMqDriver;
import dev.forebay.redis.stream.StreamDriver;
import dev.forebay.worker.JobLeases;
import dev.forebay.worker.LeasedJob;
import dev.forebay.worker.Workers;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Where a pusher's jobs come from. */
interface JobSource {
    /** How long a lease lasts. */
    Duration lease();

    /** Waits for jobs, and gives none if the wait ends first. */
    Future<List<LeasedJob>> take(int most, Duration wait, BooleanSupplier isGone);

    Future<?> settle(List<Settlement> settlements);

    record OfQueue(Workers workers, Queue queue) implements JobSource {
        @Override
        public Duration lease() {
            return BullMqDriver.of(queue).lease();
        }

        @Override
        public Future<List<LeasedJob>> take(int most, Duration wait, BooleanSupplier isGone) {
            return workers.waiting().lease(workers.pushes(), queue, new JobLeases.Ask(most, true, isGone), wait);
        }

        @Override
        public Future<?> settle(List<Settlement> settlements) {
            return workers.pushes().settle(queue, settlements);
        }
    }

    record OfStream(StreamConsumers consumers, Queue stream, String group) implements JobSource {
        private record Kind(
                Settlement.Action action,
                String text,
                @Nullable Duration delay) {}

        @Override
        public Duration lease() {
            return StreamDriver.of(stream).lease();
        }

        @Override
        public Future<List<LeasedJob>> take(int most, Duration wait, BooleanSupplier isGone) {
            return consumers
                    .waiting()
                    .lease(stream, group, most, wait, isGone)
                    .map(events -> events.stream()
                            .map(event -> new LeasedJob(
                                    event.id(),
                                    event.name(),
                                    event.data(),
                                    event.timestamp(),
                                    event.priority(),
                                    event.attempts(),
                                    event.handle(),
                                    null))
                            .toList());
        }

        /** A stream keeps no results, so most answers are alike and share a call. */
        @Override
        public Future<?> settle(List<Settlement> settlements) {
            Map<Kind, List<String>> receipts = new LinkedHashMap<>();
            settlements.forEach(one -> receipts.computeIfAbsent(
                            new Kind(one.action(), one.text(), one.delay()), first -> new ArrayList<>())
                    .addAll(one.receipts()));
            List<Future<?>> calls = new ArrayList<>();
            receipts.forEach((kind, alike) -> calls.add(consumers
                    .leases()
                    .settle(
                            stream,
                            group,
                            new Settlement(alike, kind.action(), Settlement.NO_VALUE, kind.text(), kind.delay()))));
            return Future.join(calls);
        }
    }
}
