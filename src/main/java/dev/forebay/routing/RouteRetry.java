package dev.forebay.routing;

import dev.forebay.config.Config;
import dev.forebay.config.RouteConfig;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.TopicConfig;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.Reason;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.OutboxRows.Details;
import dev.forebay.outbox.OutboxRows.Whole;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs today's route on a row that a failed expression or an unreadable event has parked. It must be called through an {@link Evaluator}. */
public record RouteRetry(Config config) {
    public static final Refused DAMAGED = gone("The row is damaged, so its route cannot run again");

    public sealed interface Result {}

    public record Made(Queue queue, Job job) implements Result {}

    /**
     * The row stays as it is.
     *
     * @param why a sentence that quotes nothing of the event
     * @param error for the row, if an expression has failed again
     */
    public record Refused(Cause cause, String why, @Nullable String error) implements Result {}

    public enum Cause {
        FAILED,
        DECLINED,
        GONE,
        TOO_LARGE
    }

    /** Whether the row holds an event in place of a job. Its reason can have changed, but only a retry clears its error. */
    public static boolean isNeededBy(Details row) {
        return Reason.EXPRESSION_FAILED.label().equals(row.summary().reason())
                || (row.error() != null
                        && (row.error().startsWith("{") || row.error().startsWith("route ")));
    }

    public static boolean isDamaged(Details row) {
        return isNeededBy(row) && Reason.DAMAGED.label().equals(row.summary().reason());
    }

    public Result run(Whole whole) {
        Details row = whole.details();
        if (isDamaged(row)) {
            return DAMAGED;
        }
        ParkedEvent parked = ParkedEvent.of(whole);
        if (parked == null) {
            return gone("The row does not say which source or topic its event came from");
        }
        String owner = parked.owner().kind() + " " + parked.owner().name();
        RouteConfig route = routesOf(parked.owner()).stream()
                .filter(one ->
                        parked.route() == null ? isNamedIn(row, one) : one.id().equals(parked.route()))
                .findFirst()
                .orElse(null);
        if (route == null) {
            return gone("The row's route of the " + owner + " is no longer configured");
        }
        String subject = "The route " + route.id() + " of the " + owner;
        if (!route.queue().name().equals(Backlog.queueOf(row.summary().key().queue()))) {
            return gone(subject + " now goes to the queue " + route.queue().name());
        }
        return follow(route, subject, parked, row);
    }

    private Result follow(RouteConfig route, String subject, ParkedEvent parked, Details row) {
        try {
            Evaluation evaluation = new Evaluation(config.server(), parked.variables());
            Job job = Routes.jobFor(route, parked.event(), evaluation);
            if (job == null) {
                boolean isBlind =
                        evaluation.isBlindTo(route.filter(), parked.event().input());
                return new Refused(
                        Cause.DECLINED,
                        subject + (isBlind ? " cannot read the event" : " does not take the event"),
                        null);
            }
            if (job.data().length > route.queue().config().maxJobSize() || job.exceedsSizeLimit()) {
                return new Refused(
                        Cause.TOO_LARGE,
                        subject + " makes " + job.data().length
                                + " bytes of data, which is over the queue's maxJobSize or the job's sizeLimit",
                        null);
            }
            return new Made(route.queue(), inPlaceOf(row, job, route.queue()));
        } catch (EvaluationFailure failure) {
            return new Refused(
                    Cause.FAILED,
                    subject + " fails again, as its " + failure.getMessage(),
                    FailedRoute.of(route, parked.event(), parked.variables(), failure.detail())
                            .toError());
        }
    }

    /** The row's id and trace are the request's, and stay unless the route gives others. */
    private static Job inPlaceOf(Details row, Job made, Queue queue) {
        String trace = row.options().toTree().at("/telemetry/metadata").textValue();
        JobOptions options =
                trace != null && queue.has(Feature.TRACING) ? made.options().traced(trace) : made.options();
        String id = Objects.requireNonNullElse(options.jobId(), row.summary().id());
        return new Job(
                id,
                made.name(),
                made.data(),
                options,
                made.arrivedAt(),
                made.eventAt(),
                null,
                null,
                row.skew(),
                null,
                null);
    }

    private List<RouteConfig> routesOf(RouteConfig.Owner owner) {
        if (owner.isTopic()) {
            TopicConfig topic = config.topics().get(owner.name());
            return topic == null ? List.of() : topic.routes();
        }
        SourceConfig source = config.sources().get(owner.name());
        return source == null ? List.of() : source.routes();
    }

    private static Refused gone(String why) {
        return new Refused(Cause.GONE, why, null);
    }

    private static boolean isNamedIn(Details row, RouteConfig route) {
        return Stream.of("when: ", "optsFrom: ", "data: ")
                .anyMatch(key -> String.valueOf(row.error()).startsWith(FailedRoute.messagePrefix(route) + key));
    }
}
