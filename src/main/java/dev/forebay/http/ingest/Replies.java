package dev.forebay.http.ingest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.forebay.base.Json;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.http.server.Exchange;
import dev.forebay.job.Status;
import dev.forebay.webhook.SenderReply;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import java.util.StringJoiner;

/** Turns outcomes into replies. */
final class Replies {
    private static final CharSequence FOREBAY_STATUS = HttpHeaders.createOptimized("Forebay-Status");

    /** Proxies refuse a reply whose headers pass a few kilobytes. */
    private static final int MAX_LISTED_STATUSES = 100;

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
            exchange.fail(unavailable(results));
        } else {
            exchange.reply(success);
        }
    }

    static void toProducer(Exchange exchange, List<JobResult> results, boolean asList) {
        if (any(results, Status.FAILED)) {
            exchange.fail(unavailable(results));
            return;
        }
        boolean anyNew = any(results, Status.ENQUEUED) || any(results, Status.PUBLISHED);
        int status = any(results, Status.DEFERRED) ? 202 : anyNew ? 201 : 200;
        JsonNode reply = asList
                ? Json.object().set("jobs", list(results))
                : results.get(0).toJson();
        exchange.reply(status, reply);
    }

    private static Problem unavailable(List<JobResult> results) {
        return new Problem(Problem.Code.UNAVAILABLE, "No store confirmed the jobs marked failed; send those again")
                .withJobs(list(results));
    }

    private static ArrayNode list(List<JobResult> results) {
        return ReplyJson.array(results, result -> result.toJson().put("index", result.index()));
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
