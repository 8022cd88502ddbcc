package dev.forebay.manage;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import dev.forebay.base.Json;
import dev.forebay.job.Cancellation;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.JobPage;
import dev.forebay.outbox.DeferredJobs;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import dev.forebay.redis.QueuedJobs;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Both stores, answering at once with what a test has put in their fields. */
final class FakeStores {
    static final FoundJob ROW = new FoundJob("deferred", 0, Json.object());

    private FakeStores() {}

    abstract static class Store {
        final List<String> calls = new ArrayList<>();
        /** The calls that start with this fail. */
        String failing = "none";

        <T> Future<T> answer(String call, T result) {
            calls.add(call);
            return call.startsWith(failing) ? failedFuture("no reply") : succeededFuture(result);
        }
    }

    static final class Outbox extends Store implements DeferredJobs {
        Rows rows = new Rows(List.of(), false, false);
        /** If set, the rows become these just after they have been read. */
        Rows thenBecome;

        Effect effect = Effect.APPLIED;
        boolean delayed;
        JobPage page = JobPage.EMPTY;
        Counts counts;

        @Override
        public Future<Rows> rowsOf(Queue queue, String id) {
            Future<Rows> read = answer("rowsOf", rows);
            rows = thenBecome == null ? rows : thenBecome;
            return read;
        }

        @Override
        public Future<Optional<FoundJob>> find(Queue queue, String id, Rows found) {
            return answer("find", rows.entries().isEmpty() ? Optional.empty() : Optional.of(ROW));
        }

        @Override
        public Future<Effect> cancel(Queue queue, String id, Rows found, boolean evenIfItMayRepeat) {
            boolean refused = effect == Effect.APPLIED_TO_POSSIBLE_REPEAT && !evenIfItMayRepeat;
            return answer("cancel " + found.entries().size(), refused ? Effect.BLOCKED : effect);
        }

        @Override
        public Future<Void> confirmDeletions() {
            return answer("confirm", null);
        }

        @Override
        public Future<Alteration> change(Queue queue, String id, Rows found, Change change, Instant now) {
            return answer("change", new Alteration(effect, delayed));
        }

        @Override
        public Future<JobPage> list(Queue queue, RowState state, String group, long afterSeq, int limit) {
            return answer("list " + limit + " " + state.label() + " after " + afterSeq, page);
        }

        @Override
        public Future<Counts> count(Queue queue, String group) {
            return answer("count", counts);
        }
    }

    static final class Redis extends Store implements QueuedJobs {
        final Map<String, FoundJob> jobs = new HashMap<>();
        boolean reachable = true;
        /** Present if an idempotency window makes the rows repeats. */
        Optional<String> suffixOfOriginal = Optional.empty();

        Change.Result changed = Change.Result.CHANGED;
        JobPage page = JobPage.EMPTY;
        QueuedJobs.Tally tally;

        FoundJob add(String id, String state, long timestamp) {
            jobs.put(id, new FoundJob(state, timestamp, Json.object().put("id", id)));
            return jobs.get(id);
        }

        @Override
        public Future<Optional<FoundJob>> find(String id) {
            return answer("find " + id, Optional.ofNullable(jobs.get(id)));
        }

        @Override
        public Future<Tally> tally(String group) {
            return answer("tally", tally);
        }

        @Override
        public Future<Cancellation> cancel(String id) {
            if (jobs.containsKey(id) && jobs.get(id).state().equals("active")) {
                return answer("cancel " + id, Cancellation.ACTIVE);
            }
            return answer("cancel " + id, jobs.remove(id) == null ? Cancellation.NOT_FOUND : Cancellation.CANCELLED);
        }

        @Override
        public Future<Change.Result> change(String id, Change change) {
            return answer("change " + id, jobs.containsKey(id) ? changed : Change.Result.NOT_FOUND);
        }

        @Override
        public Future<JobPage> list(JobPage.State state, String group, String after, int limit) {
            return answer("list " + limit + " after " + after, page);
        }

        RedisJobs asRedisJobs() {
            return new RedisJobs(null) {
                @Override
                QueuedJobs of(Queue queue) {
                    return Redis.this;
                }

                @Override
                Future<Optional<String>> suffixOfOriginal(Queue queue, DeferredJobs.Keyed row) {
                    return answer("covers", suffixOfOriginal);
                }

                @Override
                boolean isReachable(Queue queue) {
                    return reachable;
                }

                @Override
                Instant now(Queue queue) {
                    return Instant.EPOCH;
                }
            };
        }
    }
}
