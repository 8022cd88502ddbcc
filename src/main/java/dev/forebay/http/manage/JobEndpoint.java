package dev.forebay.http.manage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.job.Change;
import dev.forebay.job.FoundJob;
import dev.forebay.job.JobIds;
import dev.forebay.manage.JobManager;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import dev.forebay.queue.ReleaseConfig;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.util.List;

/** What a client, or the dashboard, may do with one job. */
public final class JobEndpoint {
    public static final List<String> PRIORITY_FIELDS = List.of("priority", "lifo");

    private final JobManager jobs;

    public JobEndpoint(JobManager jobs) {
        this.jobs = jobs;
    }

    public void mount(QueueRoutes routes) {
        routes.get("/jobs/:id", call -> find(call.queue(), idOf(call)));
        routes.delete("/jobs/:id", call -> cancel(call.queue(), idOf(call)));
        routes.withBody(
                HttpMethod.PATCH,
                "/jobs/:id",
                call -> setPriority(call.queue(), idOf(call), call.body()),
                PRIORITY_FIELDS.toArray(String[]::new));
        routes.withBody(
                HttpMethod.POST,
                "/jobs/:id/promote",
                call -> change(QueueKinds.with(Feature.REORDERING, call.queue()), idOf(call), Change.PROMOTE));
        routes.withBody(
                HttpMethod.POST,
                "/jobs/:id/retry",
                call -> change(QueueKinds.with(Feature.RETRIES, call.queue()), idOf(call), Change.RETRY));
    }

    public Future<ObjectNode> find(Queue queue, String id) {
        return jobs.find(queue, checked(queue, id)).map(found -> {
            FoundJob job = found.orElseThrow(() -> unknownJob(queue));
            return describe(queue, id).put("state", job.state()).setAll(job.details());
        });
    }

    public Future<ObjectNode> setPriority(Queue queue, String id, BodyFields body) {
        int priority = (int) body.require("priority").number("priority", 0, 0, ReleaseConfig.MAX_PRIORITY);
        return change(
                        QueueKinds.with(Feature.REORDERING, queue),
                        id,
                        new Change(Change.Kind.PRIORITY, priority, body.flag("lifo")))
                .map(reply -> reply.put("priority", priority));
    }

    private Future<ObjectNode> cancel(Queue queue, String id) {
        return jobs.cancel(queue, checked(queue, id)).map(result -> switch (result) {
            case CANCELLED -> describe(queue, id).put("state", result.label());
            case NOT_FOUND -> throw unknownJob(queue);
            case ACTIVE -> throw new Problem(ProblemCode.JOB_ACTIVE, "A worker has taken the job");
            case COMPLETED, FAILED ->
                throw new Problem(ProblemCode.JOB_FINISHED, "The job has already " + result.label());
            case LINKED ->
                throw new Problem(
                        ProblemCode.JOB_LINKED, "The job is part of a flow or a schedule; remove it with BullMQ");
        });
    }

    private Future<ObjectNode> change(Queue queue, String id, Change change) {
        return jobs.change(queue, checked(queue, id), change).map(result -> switch (result) {
            case CHANGED -> describe(queue, id);
            case NOT_FOUND -> throw unknownJob(queue);
            case WRONG_STATE ->
                throw new Problem(
                        ProblemCode.WRONG_STATE,
                        change.kind() == Change.Kind.RETRY ? "The job has not failed" : "The job is not delayed");
            case LINKED -> throw new Problem(ProblemCode.JOB_LINKED, "The job is part of a flow; retry it with BullMQ");
        });
    }

    private static String idOf(Call call) {
        return call.query().rawInPath("id");
    }

    /** Any other id could name one of the queue's own keys. */
    private static String checked(Queue queue, String id) {
        if (!JobIds.mayName(id)) {
            throw unknownJob(queue);
        }
        return id;
    }

    private static ObjectNode describe(Queue queue, String id) {
        return Json.object().put("id", id).put("queue", queue.name());
    }

    private static Problem unknownJob(Queue queue) {
        return new Problem(
                ProblemCode.UNKNOWN_JOB,
                queue.has(Feature.CONSUMER_GROUPS)
                        ? "The outbox holds no job of this id, and a stream cannot be searched by id"
                        : "Neither Redis nor the outbox holds a job of this id; a worker may have finished and removed it");
    }
}
