package dev.forebay.http.ingest;

import dev.forebay.http.admission.Ticket;
import dev.forebay.http.api.Problem;
import dev.forebay.http.server.Exchange;
import dev.forebay.intake.Intake;
import dev.forebay.job.Cost;
import dev.forebay.routing.Fanout;
import dev.forebay.routing.JobResult;
import dev.forebay.routing.RequestVariables;
import dev.forebay.routing.RoutedJob;
import dev.forebay.routing.Splits;
import dev.forebay.routing.Submission;
import dev.forebay.tracing.TraceContext;
import dev.forebay.webhook.RequestFilter;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Diverts the jobs of a request that a split matches, and hands all of them to one event loop's intake. */
public record Submitter(Splits splits, Intake intake) {
    /** The results are by event and then by route, with one for each event that no route took. */
    Future<List<JobResult>> submit(Exchange exchange, Fanout fanout, RequestVariables variables) {
        Future<List<JobResult>> results = submit(exchange, fanout.jobs(), fanout.madeBytes(), variables);
        return fanout.unmatched().isEmpty()
                ? results
                : results.map(ofJobs -> Stream.concat(
                                ofJobs.stream(), fanout.unmatched().stream().map(JobResult::unmatched))
                        .sorted(Comparator.comparingInt(JobResult::index))
                        .toList());
    }

    /** For jobs that a producer has addressed to their queue. */
    Future<List<JobResult>> submit(Exchange exchange, List<RoutedJob> jobs) {
        HttpServerRequest request = exchange.request();
        long madeBytes = jobs.stream().mapToLong(routed -> routed.job().size()).sum();
        return submit(
                exchange, jobs, madeBytes, RequestFilter.OF_PRODUCERS.variablesOf(request.headers(), request.query()));
    }

    /** Gives the results in the order of the jobs. Throws a {@link Problem} if they take more memory than there is. */
    Future<List<JobResult>> submit(
            Exchange exchange, List<RoutedJob> jobs, long madeBytes, RequestVariables variables) {
        long data = 0;
        for (RoutedJob routed : jobs) {
            data += routed.job().data().length;
        }
        Ticket ticket = exchange.ticket();
        ticket.settle(Cost.of(jobs.size(), madeBytes, data));
        TraceContext trace = exchange.trail().traceContext();
        return splits.divert(jobs, variables)
                .compose(diverted -> Submission.run(intake, trace, diverted))
                .andThen(stored -> ticket.endTurn());
    }
}
