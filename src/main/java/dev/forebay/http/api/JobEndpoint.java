package dev.forebay.http.api;

import static io.vertx.core.http.HttpMethod.PATCH;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.job.Cancellation;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.JobIds;
import dev.forebay.job.JobOptions;
import dev.forebay.manage.JobManager;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.ReleaseConfig;
import dev.forebay.worker.AwaitedJob;
import dev.forebay.worker.Results;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Optional;

/** What a client, or the dashboard, may do with one job. */
public record JobEndpoint(JobManager jobs) {
    public void mount(JsonRoutes routes, Results results) {
        routes.get("/jobs/:id", call -> findOnceFinished(call, results), "wait");
        routes.delete("/jobs/:id", this::cancel, "finished");
        routes.withBody(PATCH, "/jobs/:id", this::setPriority, "priority", "lifo");
        routes.post("/jobs/:id/promote", call -> change(call.queueWith(Feature.REORDERING), call, Change.PROMOTE));
        routes.post("/jobs/:id/retry", this::retry, "child");
    }

    /** An operator may look at a job and change its priority, and nothing more. */
    public void mountForOperator(JsonRoutes routes) {
        routes.get("/jobs/:id", this::find);
        routes.withBody(PATCH, "/jobs/:id", this::setPriority, "priority", "lifo");
    }

    private Future<ObjectNode> find(Call call) {
        return jobs.find(call.queue(), idOf(call)).map(found -> describe(call, found));
    }

    private Future<ObjectNode> findOnceFinished(Call call, Results results) {
        Duration wait = call.query().longestWait();
        if (wait.isZero()) {
            return find(call);
        }
        Queue queue = call.queueWith(Feature.WORKERS);
        String id = idOf(call);
        return results.await(
                        queue, id, new AwaitedJob(), () -> jobs.find(queue, id), wait, call.exchange()::isPastWaiting)
                .map(found -> describe(call, found));
    }

    private static ObjectNode describe(Call call, Optional<FoundJob> found) {
        FoundJob job = found.orElseThrow(() -> unknownJob(call));
        ObjectNode json = describe(call).put("state", job.state()).setAll(job.details());
        boolean hasGroups = call.queue().config().release().groups() != null;
        // A job that is known only by its last event has no name, and its group is unknown too.
        return hasGroups && json.has("name") && !json.has("group") ? json.put("group", JobOptions.DEFAULT_GROUP) : json;
    }

    private Future<ObjectNode> setPriority(Call call) {
        BodyFields body = call.body();
        int priority = (int) body.require("priority").number("priority", 0, 0, ReleaseConfig.MAX_PRIORITY);
        Queue queue = call.queueWith(Feature.REORDERING);
        return change(queue, call, new Change(Change.Kind.PRIORITY, priority, body.flag("lifo")))
                .map(reply -> reply.put("priority", priority));
    }

    private Future<ObjectNode> retry(Call call) {
        return change(
                call.queueWith(Feature.RETRIES), call, call.query().flag("child") ? Change.RETRY_CHILD : Change.RETRY);
    }

    private Future<ObjectNode> cancel(Call call) {
        Future<Cancellation> cancelled = call.query().flag("finished")
                ? jobs.remove(call.queue(), idOf(call))
                : jobs.cancel(call.queue(), idOf(call));
        return cancelled.map(result -> switch (result) {
            case CANCELLED, REMOVED -> describe(call).put("state", result.label());
            case NOT_FOUND -> throw unknownJob(call);
            case ACTIVE -> throw new Problem(Problem.Code.JOB_ACTIVE, "A worker has taken the job");
            case COMPLETED, FAILED ->
                throw new Problem(
                        Problem.Code.JOB_FINISHED,
                        "The job has already " + result.label() + "; add ?finished=true to remove it");
            case LINKED ->
                throw new Problem(
                        Problem.Code.JOB_LINKED, "The job is part of a flow or a schedule; remove it with BullMQ");
        });
    }

    private Future<ObjectNode> change(Queue queue, Call call, Change change) {
        String unfit = change.isRetry() ? "has not failed" : "is not delayed";
        return jobs.change(queue, idOf(call), change).map(result -> switch (result) {
            case CHANGED -> describe(call);
            case NOT_FOUND -> throw unknownJob(call);
            case WRONG_STATE -> throw new Problem(Problem.Code.WRONG_STATE, "The job " + unfit);
            case LINKED ->
                throw new Problem(
                        Problem.Code.JOB_LINKED, "The job is part of a flow; add ?child=true to retry it all the same");
        });
    }

    /** An id that no job can have is refused, since it could name one of the queue's own keys. */
    private static String idOf(Call call) {
        String id = call.query().rawInPath("id");
        if (!JobIds.mayName(id)) {
            throw unknownJob(call);
        }
        return id;
    }

    private static ObjectNode describe(Call call) {
        return Json.object().put("id", idOf(call)).put("queue", call.queue().name());
    }

    private static Problem unknownJob(Call call) {
        return new Problem(
                Problem.Code.UNKNOWN_JOB,
                call.queue().has(Feature.CONSUMER_GROUPS)
                        ? "The outbox holds no job of this id, and a stream cannot be searched by id"
                        : "Neither Redis nor the outbox holds a job of this id; a worker may have finished and removed it,"
                                + " or it is a child in a flow that is still deferred");
    }
}
