package dev.forebay.http.ingest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.config.ClientConfig;
import dev.forebay.http.server.Exchange;
import dev.forebay.job.FoundJob;
import dev.forebay.job.JobOptions;
import dev.forebay.job.Status;
import dev.forebay.manage.JobManager;
import dev.forebay.queue.Queue;
import dev.forebay.routing.JobResult;
import dev.forebay.routing.RoutedJob;
import dev.forebay.worker.AwaitedJob;
import dev.forebay.worker.Results;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Waits for the result of a job that has just been added. */
public record ResultWaits(Results results, JobManager jobs, Timer duration) {
    /** Answers with the job's result, its state after the wait if there is one, and {@code more} fields. */
    void reply(Exchange exchange, ClientConfig client, JobResult added, Duration wait, ObjectNode more) {
        stateAfter(exchange, client, added, wait)
                .onSuccess(state -> Replies.toProducer(exchange, added, state.setAll(more)));
    }

    /** It never fails, since the job is stored whatever happens here. */
    private Future<ObjectNode> stateAfter(Exchange exchange, ClientConfig client, JobResult added, Duration wait) {
        if (wait.isZero() || added.status() == Status.FAILED) {
            return Future.succeededFuture(Json.object());
        } else if (added.status() == Status.PARKED || added.status() == Status.EXPIRED) {
            return Future.succeededFuture(
                    Json.object().put("state", added.status().label()));
        }
        exchange.timeWith(duration);
        Queue queue = requireNonNull(added.routed()).queue();
        String id = added.id();
        Supplier<Future<Optional<FoundJob>>> lookup =
                added.status() == Status.DEFERRED ? () -> jobs.find(queue, id) : () -> results.findInRedis(queue, id);
        AwaitedJob awaited = new AwaitedJob(added.routed().job(), added.outcome());
        return results.await(queue, id, awaited, lookup, wait, exchange::isPastWaiting)
                .otherwise(Optional.empty())
                .map(found -> found.map(job -> stateOf(job, maySee(client, added, job)))
                        .orElseGet(() -> Json.object().put("state", "unknown")));
    }

    /** By naming an id, a client could reach another's job, for which a lookup needs a right. */
    private static boolean maySee(ClientConfig client, JobResult added, FoundJob found) {
        RoutedJob own = requireNonNull(added.routed());
        JobOptions options = own.job().options();
        return (options.jobId() == null && !options.isDeduplicated())
                || added.status() == Status.ENQUEUED
                || found.timestamp() == own.job().arrivedAt()
                || Stream.of(ClientConfig.Right.READ, ClientConfig.Right.MANAGE)
                        .anyMatch(right -> client.may(right, own.queue().name()));
    }

    private static ObjectNode stateOf(FoundJob job, boolean withOutcome) {
        String outcome = job.state().equals("failed") ? "failedReason" : "returnvalue";
        ObjectNode json = Json.object().put("state", job.state());
        if (withOutcome) {
            json.setAll(job.details().retain(outcome));
        } else if (job.details().has(outcome)) {
            json.putArray("withheld").add(outcome);
        }
        return json;
    }
}
