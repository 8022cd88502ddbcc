package dev.forebay.http.ingest;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.http.api.Problem;
import dev.forebay.http.server.Exchange;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import dev.forebay.routing.JobResult;
import dev.forebay.webhook.SenderReply;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.StringJoiner;

/** Turns outcomes into replies. */
final class Replies {
    private static final CharSequence FOREBAY_STATUS = HttpHeaders.createOptimized("Forebay-Status");

    /** Proxies refuse a reply whose headers pass a few kilobytes. */
    private static final int MAX_LISTED_STATUSES = 100;

    private static final int MAX_WRITTEN_ON_LOOP = 5000;

    private interface Writing {
        void to(JsonGenerator json) throws IOException;
    }

    private Replies() {}

    /** A sender learns only whether to retry: most treat any other detail as a failure, or ignore it. */
    static void toSender(Exchange exchange, List<JobResult> results, SenderReply success) {
        StringJoiner statuses = new StringJoiner(", ");
        if (results.size() <= MAX_LISTED_STATUSES) {
            results.forEach(result -> statuses.add(result.status().label()));
        } else {
            results.stream().map(JobResult::status).distinct().forEach(status -> statuses.add(status.label()));
        }
        if (!results.isEmpty()) {
            exchange.request().response().putHeader(FOREBAY_STATUS, statuses.toString());
        }
        if (any(results, Status.FAILED)) {
            fail(exchange, results);
        } else {
            exchange.reply(success);
        }
    }

    static void toProducer(Exchange exchange, List<JobResult> results, boolean asList) {
        if (any(results, Status.FAILED)) {
            fail(exchange, results);
            return;
        }
        Writing reply = asList
                ? json -> {
                    json.writeStartObject();
                    json.writeFieldName("jobs");
                    list(results, json);
                    json.writeEndObject();
                }
                : json -> results.get(0).writeTo(json, false);
        write(results, reply).onComplete(json -> exchange.reply(statusOf(results), json), exchange::fail);
    }

    /** For one job, with further fields. */
    static void toProducer(Exchange exchange, JobResult result, ObjectNode more) {
        if (result.status() == Status.FAILED) {
            fail(exchange, List.of(result));
            return;
        }
        ObjectNode reply = (ObjectNode) Json.exactTree(bytes(json -> result.writeTo(json, false)));
        exchange.reply(statusOf(List.of(result)), reply.<ObjectNode>setAll(more));
    }

    private static int statusOf(List<JobResult> results) {
        boolean anyNew = any(results, Status.ENQUEUED) || any(results, Status.PUBLISHED);
        return any(results, Status.DEFERRED) ? 202 : anyNew ? 201 : 200;
    }

    private static void fail(Exchange exchange, List<JobResult> results) {
        boolean isFull = results.stream().anyMatch(result -> result.outcome().reason() == Reason.DISK_FULL);
        String cause = isFull ? ", since the outbox on the gateway's disk is full" : "";
        Problem problem = new Problem(
                Problem.Code.UNAVAILABLE, "No store confirmed the jobs marked failed" + cause + "; send those again");
        write(results, json -> list(results, json))
                .onComplete(jobs -> exchange.fail(problem.withJobs(jobs)), exchange::fail);
    }

    private static void list(List<JobResult> results, JsonGenerator json) throws IOException {
        json.writeStartArray();
        for (JobResult result : results) {
            result.writeTo(json, true);
        }
        json.writeEndArray();
    }

    private static Future<byte[]> write(List<JobResult> results, Writing writing) {
        return results.size() <= MAX_WRITTEN_ON_LOOP
                ? Future.succeededFuture(bytes(writing))
                : Vertx.currentContext().executeBlocking(() -> bytes(writing), false);
    }

    private static byte[] bytes(Writing writing) {
        ByteArrayBuilder bytes = new ByteArrayBuilder();
        try (JsonGenerator json = Json.FACTORY.createGenerator(bytes)) {
            writing.to(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static boolean any(List<JobResult> results, Status status) {
        for (JobResult result : results) {
            if (result.status() == status) {
                return true;
            }
        }
        return false;
    }
}
