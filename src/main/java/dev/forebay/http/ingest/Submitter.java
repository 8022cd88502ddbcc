package dev.forebay.http.ingest;

import dev.forebay.http.server.Exchange;
import dev.forebay.intake.Intake;
import dev.forebay.queue.Queue;
import dev.forebay.routing.Fanout;
import dev.forebay.routing.RequestVariables;
import dev.forebay.routing.RoutedJob;
import dev.forebay.routing.Splits;
import io.vertx.core.CompositeFuture;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Diverts the jobs of a request that a split matches, and hands all of them to one event loop's intake. */
public record Submitter(Splits splits, Intake intake) {
    /** The results are by event and then by route, with one for each event that no route took. */
    Future<List<JobResult>> submit(Exchange exchange, Fanout fanout, RequestVariables variables) {
        exchange.reserve(fanout.madeBytes());
        Future<List<JobResult>> results = submit(exchange, fanout.jobs(), variables);
        return fanout.unmatched().isEmpty()
                ? results
                : results.map(ofJobs -> Stream.concat(
                                ofJobs.stream(), fanout.unmatched().stream().map(JobResult::unmatched))
                        .sorted(Comparator.comparingInt(JobResult::index))
                        .toList());
    }

    /** Gives the results in the order of the jobs, once each has its outcome. */
    Future<List<JobResult>> submit(Exchange exchange, List<RoutedJob> jobs, RequestVariables variables) {
        TraceContext trace = TraceContext.of(exchange.request().headers());
        return splits.divert(jobs, variables).compose(diverted -> {
            if (diverted.size() == 1) {
                return store(diverted.get(0), trace).map(List::of);
            }
            return Future.join(diverted.stream().map(job -> store(job, trace)).toList())
                    .map(CompositeFuture::list);
        });
    }

    private Future<JobResult> store(RoutedJob routed, TraceContext trace) {
        Queue queue = routed.queue();
        return intake.submit(queue, trace.applyTo(routed.job(), queue)).map(outcome -> {
            String id =
                    outcome.ownerId() != null ? outcome.ownerId() : routed.job().id();
            return new JobResult(id, queue.name(), routed.route(), routed.index(), outcome);
        });
    }
}
