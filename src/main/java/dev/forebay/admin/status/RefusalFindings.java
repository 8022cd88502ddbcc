package dev.forebay.admin.status;

import dev.forebay.admin.status.Finding.Kind;
import dev.forebay.admin.status.Finding.Severity;
import dev.forebay.base.Words;
import dev.forebay.http.api.Problem;
import dev.forebay.job.Reason;
import dev.forebay.metrics.Incidents;
import dev.forebay.metrics.Incidents.Incident;
import dev.forebay.metrics.SourceMetrics;
import dev.forebay.metrics.Subject;
import dev.forebay.outbox.RowState;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The requests and jobs that this gateway has lately turned away or given up. */
final class RefusalFindings {
    /** Of each cause. The rest share one finding. */
    private static final int MOST_NAMED = 5;

    /** A source that is seldom called stays suspect for so long, unless a request of its own gets through. */
    private static final long UNPROVEN_MILLIS = 24 * 3_600_000;

    private RefusalFindings() {}

    static Stream<Finding> of(Snapshot now) {
        return Stream.of(
                        largest(now.lately(Incidents.Kind.JOBS_REFUSED)).map(RefusalFindings::ofJobs),
                        largest(requests(now)).map(RefusalFindings::ofRequests),
                        largest(now.lately(Incidents.Kind.MESSAGES_DROPPED)).map(RefusalFindings::ofMessages),
                        largest(now.lately(Incidents.Kind.CLIENTS_REFUSED)).map(RefusalFindings::ofClients),
                        largest(now.lately(Incidents.Kind.ROWS_PURGED)).map(RefusalFindings::ofPurged))
                .flatMap(some -> some);
    }

    static long requestsTurnedAway(Snapshot now) {
        return requests(now)
                .filter(refused -> !isStray(refused))
                .mapToLong(Incident::count)
                .sum();
    }

    /** A request that got 503 for its jobs is reported by their queues. */
    private static Stream<Incident> requests(Snapshot now) {
        return now.incidentsOf(Incidents.Kind.REQUESTS_REFUSED)
                .filter(refused -> codeOf(refused) != Problem.Code.UNAVAILABLE)
                .filter(refused -> refused.lastMillisAgo() < Snapshot.LATELY_MILLIS || isUnproven(now, refused));
    }

    private static boolean isUnproven(Snapshot now, Incident refused) {
        SourceMetrics source = now.sources().get(refused.subject().name());
        if (source == null || codeOf(refused) != Problem.Code.INVALID_SIGNATURE) {
            return false;
        }
        Long sinceVerified = source.millisSince(SourceMetrics.Result.ACCEPTED, SourceMetrics.Result.DUPLICATE);
        return refused.lastMillisAgo()
                < Math.min(UNPROVEN_MILLIS, Objects.requireNonNullElse(sinceVerified, Long.MAX_VALUE));
    }

    /** A port on the internet gets such requests all day. */
    private static boolean isStray(Incident refused) {
        Subject.Type type = refused.subject().type();
        return type == Subject.Type.PATH
                || (type == Subject.Type.GATEWAY && codeOf(refused) != Problem.Code.OVERLOADED);
    }

    /** Keeps the subjects with the highest counts of each cause, and sums up the others. */
    private static Stream<Incident> largest(Stream<Incident> incidents) {
        Map<String, List<Incident>> byCause = incidents
                .sorted(Comparator.comparingLong(Incident::count).reversed())
                .collect(Collectors.groupingBy(
                        incident -> incident.cause() + " " + incident.subject().type(),
                        TreeMap::new,
                        Collectors.toList()));
        return byCause.values().stream().flatMap(all -> {
            List<Incident> named = all.stream()
                    .filter(incident -> !incident.subject().name().isEmpty())
                    .limit(MOST_NAMED)
                    .toList();
            Optional<Incident> others =
                    all.stream().filter(incident -> !named.contains(incident)).reduce(RefusalFindings::sum);
            return Stream.concat(named.stream(), others.stream());
        });
    }

    private static Incident sum(Incident one, Incident other) {
        return new Incident(
                one.kind(),
                one.cause(),
                new Subject(one.subject().type(), ""),
                one.detail(),
                one.count() + other.count(),
                Math.max(one.firstMillisAgo(), other.firstMillisAgo()),
                Math.min(one.lastMillisAgo(), other.lastMillisAgo()));
    }

    private static Finding ofRequests(Incident refused) {
        Problem.Code code = codeOf(refused);
        boolean isWebhook = refused.subject().type() == Subject.Type.SOURCE;
        // A producer that sends a faulty job is told so, and can be mended. A webhook's sender seldom tells anyone.
        boolean isGrave = isOngoing(refused) && (isWebhook || code.status() != 400);
        Severity severity = isStray(refused) ? Severity.INFO : isGrave ? Severity.CRITICAL : Severity.WARNING;
        String title = isStray(refused)
                ? "Stray requests"
                : (isWebhook ? "Webhooks" : "Requests") + tense(refused) + "refused";
        return new Kind(code.label(), severity, title)
                .of(
                        refused.subject(),
                        refused.count(),
                        Words.count(refused.count(), isWebhook ? "webhook" : "request") + target(refused.subject())
                                + " got " + code.status() + when(refused) + ". " + refused.detail() + ".",
                        remedyFor(code, isWebhook));
    }

    private static String remedyFor(Problem.Code code, boolean isWebhook) {
        String again = isWebhook ? " Then have the sender deliver them again." : " Then send them again.";
        return switch (code) {
            case INVALID_SIGNATURE ->
                "Compare the source's provider and secrets with the sender's. The log names the check that failed."
                        + again;
            case UNAUTHORIZED -> "Give the producer one of the tokens under clients." + again;
            case FORBIDDEN ->
                (isWebhook
                                ? "Compare the handshake's token with the sender's."
                                : "Give the client that right under clients.")
                        + again;
            case UNKNOWN_SOURCE -> "Add the source to the configuration, or correct the URL at the sender." + again;
            case UNKNOWN_QUEUE, UNKNOWN_TOPIC ->
                "Add it to the configuration, or correct the name in the producer." + again;
            case BODY_TOO_LARGE, JOB_TOO_LARGE, TOO_MANY_JOBS -> "Raise the limit, or send less at a time." + again;
            case RATE_LIMITED -> "Raise the source's rateLimit, unless its sender retries.";
            case OVERLOADED -> "Add gateways or memory, as docs/overload.md describes." + again;
            case INTERNAL_ERROR -> "This is a bug. The gateway's log has its cause." + again;
            case NOT_FOUND, HEADERS_TOO_LARGE, URL_TOO_LONG ->
                "Nothing, unless they are from a sender of yours: then correct its request.";
            default -> "Correct the request at its sender." + again;
        };
    }

    private static Finding ofJobs(Incident refused) {
        Reason reason = reasonOf(refused.cause());
        Reason obstacle = refused.detail().isEmpty() ? reason : reasonOf(refused.detail());
        String cause;
        String remedy;
        if (reason == Reason.OUTBOX_UNAVAILABLE) {
            cause = "Postgres did not take the write" + (obstacle == reason ? "" : ", and " + describe(obstacle));
            remedy = "Keep Postgres up and writable.";
        } else if (reason == Reason.OVERLOADED) {
            cause = "The stores were too slow";
            remedy = "Find out what slows Redis or Postgres, or add gateways.";
        } else if (reason == Reason.QUEUE_FULL) {
            cause = "The queue had reached its maxBacklog or, with outbox: never, its waiting limit";
            remedy = "Add workers, or raise that limit.";
        } else {
            cause = "The queue has outbox: never, and " + describe(reason);
            remedy = "Let the queue use the outbox, or mend that cause.";
        }
        Severity severity = isOngoing(refused) ? Severity.CRITICAL : Severity.WARNING;
        return new Kind("jobs_refused", severity, "Jobs got 503")
                .of(
                        refused.subject(),
                        refused.count(),
                        Words.count(refused.count(), "job") + target(refused.subject()) + " got 503" + when(refused)
                                + ". " + cause + ".",
                        remedy + " Have the senders that do not retry send them again.");
    }

    private static Finding ofMessages(Incident dropped) {
        return Kind.warning("messages_dropped", "Messages were dropped")
                .of(
                        dropped.subject(),
                        dropped.count(),
                        Words.count(dropped.count(), "message") + target(dropped.subject()) + " went unpublished"
                                + when(dropped) + ". Pub/sub has no outbox, and " + describe(reasonOf(dropped.cause()))
                                + ".",
                        "Use a stream for what must not be lost.");
    }

    private static Finding ofClients(Incident refused) {
        return Kind.warning("clients_refused", "Clients" + tense(refused) + "refused")
                .of(
                        refused.subject(),
                        refused.count(),
                        Words.count(refused.count(), "consuming or managing request") + target(refused.subject())
                                + " got " + codeOf(refused).status() + when(refused) + ". " + refused.detail() + ".",
                        "Give the client one of the tokens under clients, and the right to consume or manage.");
    }

    private static Finding ofPurged(Incident purged) {
        String setting = purged.cause().equals(RowState.PARKED.label()) ? "keepParked" : "keepExpired";
        return Kind.warning("purged", "Undelivered jobs were deleted")
                .of(
                        purged.subject(),
                        purged.count(),
                        Words.count(purged.count(), purged.cause() + " job") + target(purged.subject())
                                + " reached the end of " + setting + when(purged) + ".",
                        "Have the senders send again what is still wanted. Raise " + setting
                                + " for more time to retry.");
    }

    private static String describe(Reason obstacle) {
        return switch (obstacle) {
            case REDIS_OOM, REDIS_MEMORY_HIGH -> "Redis was short of memory";
            case REDIS_TIMEOUT -> "Redis did not answer in time";
            case REDIS_UNAVAILABLE -> "Redis took no writes";
            case QUEUE_FULL -> "the queue was at its maxWaiting or maxLength";
            case OUTBOX_ALWAYS -> "the queue has outbox: always";
            case BACKLOG, GROUPED, RATE_LIMITED, SCHEDULED ->
                "the way to Redis led through the outbox (" + obstacle.label() + ")";
            default -> "Redis was ruled out (" + obstacle.label() + ")";
        };
    }

    private static String target(Subject subject) {
        if (subject.type() == Subject.Type.GATEWAY) {
            return "";
        }
        String type = subject.type().label();
        return subject.name().isEmpty() ? " for other " + type + "s" : " for the " + type + " " + subject.name();
    }

    private static String when(Incident incident) {
        String last = Words.duration(incident.lastMillisAgo()) + " ago";
        return incident.count() == 1
                ? ", " + last
                : " in the last " + Words.duration(incident.firstMillisAgo() + 999) + ", the latest " + last;
    }

    private static String tense(Incident incident) {
        return isOngoing(incident) ? " are being " : " were ";
    }

    private static boolean isOngoing(Incident incident) {
        return incident.lastMillisAgo() < Snapshot.ONGOING_MILLIS;
    }

    private static Problem.Code codeOf(Incident refused) {
        return Problem.Code.valueOf(refused.cause().toUpperCase(Locale.ROOT));
    }

    private static Reason reasonOf(String label) {
        return Reason.valueOf(label.toUpperCase(Locale.ROOT));
    }
}
