package dev.forebay.history.operate;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.config.Config;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.sender.Scheme;
import dev.forebay.history.Credentials;
import dev.forebay.history.Redactor;
import dev.forebay.history.store.Content;
import dev.forebay.history.store.Head;
import dev.forebay.history.store.StoredEvent;
import dev.forebay.history.store.Summary;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.Reason;
import dev.forebay.job.Verdict;
import dev.forebay.routing.Evaluation;
import dev.forebay.routing.Fanout;
import dev.forebay.routing.RequestVariables;
import dev.forebay.routing.RoutedJob;
import dev.forebay.routing.Routes;
import dev.forebay.routing.TopicEvent;
import dev.forebay.tenant.Tenants;
import dev.forebay.tenant.UnusableSecrets;
import dev.forebay.webhook.Event;
import dev.forebay.webhook.ReceivedRequest;
import dev.forebay.webhook.RequestFilter;
import dev.forebay.webhook.Source;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.verify.Verification;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes today's jobs of events from history. It runs expressions, so it belongs in an {@link Evaluator}.
 *
 * <p>An event that was accepted passes dedup, since its jobs get keys of this replay's own. One that never was is
 * <i>recovered</i>: its jobs get their usual keys, since its sender may have sent it again, before or after.
 */
final class Rerouting {
    /**
     * An event with its new jobs.
     *
     * @param routes all that take it, also those that were not asked for
     * @param obstacle why it has no jobs, unless that is because no route takes it
     * @param claim what its source reads of it, if it is one webhook
     */
    record Rerouted(
            StoredEvent event,
            List<RoutedJob> jobs,
            Set<String> routes,
            @Nullable RequestVariables variables,
            @Nullable String obstacle,
            @Nullable Event claim) {}

    private static final String REDACTED = "redacted";

    private final Config config;
    private final Tenants tenants;
    private final String replayKey;
    private final @Nullable String onlyRoute;
    private final Map<String, Source> sources = new HashMap<>();
    private final Map<String, Routes> topics = new HashMap<>();

    Rerouting(Config config, Tenants tenants, String replayKey, @Nullable String onlyRoute) {
        this.config = config;
        this.tenants = tenants;
        this.replayKey = IdempotencyKey.of(0, replayKey).digest();
        this.onlyRoute = onlyRoute;
    }

    static boolean wasTaken(Summary event) {
        return event.outcome() == Verdict.ACCEPTED || event.outcome() == Verdict.DUPLICATE;
    }

    /** Gives the mark for the event's jobs if this replay recovers it, or has in an earlier try, and otherwise null. */
    @Nullable
    String recoveryOf(Summary event) {
        return !wasTaken(event) || event.jobs().stream().anyMatch(job -> replayKey.equals(job.recoveredBy()))
                ? replayKey
                : null;
    }

    Rerouted of(StoredEvent event, @Nullable Content content, long now) {
        Summary summary = event.summary();
        if (!(summary.isTopic() ? config.topics() : config.sources()).containsKey(summary.source())) {
            return skipped(event, "unknown_source");
        }
        if (content == null || content.body() == null) {
            return skipped(event, content != null && content.head().redacted() ? REDACTED : "no_body");
        }
        return summary.isTopic() ? ofTopic(event, content, now) : ofWebhook(event, content, now);
    }

    private Rerouted ofWebhook(StoredEvent event, Content content, long now) {
        Source source = sources.computeIfAbsent(
                event.summary().source(),
                name -> new Source(requireNonNull(config.sources().get(name)), config.server()));
        String tenant = event.summary().tenant();
        // What a source took before it had tenants needs no secret again.
        if (tenant == null && !(source.config().hasTenants() && event.summary().isRefusal())) {
            return ofWebhook(event, content, source, now);
        }
        try {
            SourceConfig own =
                    tenant == null || !source.config().hasTenants() ? null : tenants.open(source.config(), tenant);
            return own == null
                    ? skipped(event, "unknown_tenant")
                    : ofWebhook(event, content, source.forTenant(own), now);
        } catch (UnusableSecrets unusable) {
            return skipped(event, "tenant_unavailable");
        }
    }

    private Rerouted ofWebhook(StoredEvent event, Content content, Source source, long now) {
        Delivery delivery = content.delivery(event.ref());
        String failed = failedCheck(event.summary(), source, content.head(), delivery);
        if (failed != null) {
            return skipped(event, failed);
        }
        ObjectNode mark = Json.object()
                .put("ref", event.ref().toString())
                .put("at", Instant.ofEpochMilli(now).toString());
        if (!content.head().redacted()) {
            ReceivedRequest received = source.replay(delivery, mark);
            Event claim = received.events().size() == 1 ? received.events().get(0) : null;
            return renewed(event, received.fanout(), any -> true, received.variables(), claim, now);
        }
        ReceivedRequest received = source.replay(delivery, mark.put("redacted", true));
        Twin twin = new Twin(
                source.replay(Twin.of(content).delivery(event.ref()), mark).fanout());
        boolean hasKeptId = received.events().stream().allMatch(read -> hasKeptId(read, source, event.summary()));
        return unlessMisled(
                twin,
                renewed(
                        event,
                        received.fanout(),
                        job -> hasKeptId && twin.sharesKeyOf(job),
                        received.variables(),
                        null,
                        now));
    }

    /** Verifies a request that has never been accepted, with today's secrets and its own time of arrival. */
    private static @Nullable String failedCheck(Summary event, Source source, Head head, Delivery delivery) {
        Head.Refused refused = head.refused();

        if (refused == null
                || !event.isRefusal()
                || Credentials.wereOffered(source.config(), event.ref().request(), refused.digests())) {
            return null;
        }
        Verification verdict = source.verify(delivery);
        if (verdict == Verification.KEY_UNAVAILABLE) {
            source.fetcher().settled().join();
            verdict = source.verify(delivery);
        }
        if (verdict == Verification.VERIFIED) {
            return null;
        }
        if (source.config().schemes().noneMatch(Scheme::isSignature)) {
            return (refused.digests().isEmpty() ? verdict : Verification.MISMATCH).label();
        }
        // A signature cannot be checked against a redacted body, so there the first check stands.
        return !head.redacted() ? verdict.label() : refused.verified() ? null : REDACTED;
    }

    /** An expression can read another id without a field than with it. It has never run on a refused request. */
    private static boolean hasKeptId(Event read, Source source, Summary stored) {
        return source.config().events().id().expression() == null
                || stored.refusal() != null
                || Objects.equals(read.id(), stored.id());
    }

    private Rerouted ofTopic(StoredEvent event, Content content, long now) {
        String name = Objects.requireNonNullElse(event.summary().type(), Redactor.MARK);
        Rerouted rerouted =
                renewed(event, publish(event, name, content), any -> true, variablesOf(event, content), null, now);
        return content.head().redacted()
                ? unlessMisled(new Twin(publish(event, Twin.of(name), Twin.of(content))), rerouted)
                : rerouted;
    }

    private Fanout publish(StoredEvent event, String name, Content content) {
        Summary summary = event.summary();
        Head.Published published = requireNonNull(content.head().published());
        TopicEvent original = new TopicEvent(
                summary.source(),
                published.client(),
                published.requestKey(),
                Math.max(0, event.ref().part()),
                summary.id(),
                name,
                requireNonNull(content.body()),
                JobOptions.restore(published.options()));
        Fanout fanout = new Fanout();
        topics.computeIfAbsent(
                        summary.source(),
                        topic -> new Routes(
                                requireNonNull(config.topics().get(topic)).routes()))
                .route(
                        original.arrivingAt(event.ref().receivedAt()),
                        new Evaluation(config.server(), variablesOf(event, content)),
                        fanout);
        return fanout;
    }

    private static RequestVariables variablesOf(StoredEvent event, Content content) {
        Delivery request = content.delivery(event.ref());
        return RequestFilter.OF_PRODUCERS.variablesOf(request.headers(), request.query());
    }

    /** A redacted event is not parked either, since the retry of its row would take the marks for its values. */
    private static Rerouted unlessMisled(Twin twin, Rerouted made) {
        if (made.jobs().stream().anyMatch(routed -> routed.job().error() != null)) {
            return skipped(made.event(), Reason.EXPRESSION_FAILED.label());
        }
        return made.jobs().stream().allMatch(twin::sharesNamesOf) ? made : skipped(made.event(), REDACTED);
    }

    /** The jobs arrive now, and still age from their event. */
    private Rerouted renewed(
            StoredEvent event,
            Fanout fanout,
            Predicate<RoutedJob> hasUsualKey,
            RequestVariables variables,
            @Nullable Event claim,
            long now) {
        List<RoutedJob> jobs = fanout.jobs().stream()
                .filter(routed -> onlyRoute == null || onlyRoute.equals(routed.route()))
                .map(routed -> {
                    Job job = routed.job();
                    Job renewed = Job.arriving(job.name(), job.data(), job.options(), now)
                            .occurredAt(job.eventAt())
                            .ofTenant(job.tenant())
                            .keyed(keyOf(event.summary(), routed, hasUsualKey.test(routed) ? job.key() : null, now));
                    return routed.with(job.failure() == null ? renewed : renewed.failedWith(job.failure()));
                })
                .toList();

        Set<String> routes = fanout.jobs().stream()
                .map(routed -> requireNonNull(routed.route()))
                .collect(Collectors.toSet());
        return new Rerouted(event, jobs, routes, variables, null, claim);
    }

    private IdempotencyKey keyOf(Summary event, RoutedJob routed, @Nullable IdempotencyKey usual, long now) {
        boolean isRecovery = recoveryOf(event) != null;
        long window =
                usual == null ? 0 : Math.max(1, usual.until() - routed.job().arrivedAt());
        if (isRecovery && usual != null) {
            return new IdempotencyKey(usual.digest(), now + window);
        }
        // A repeat that was deferred counts as accepted too, and shares the first one's key.
        String identity = usual != null && event.outcome() == Verdict.ACCEPTED
                ? usual.digest() + event.ref().receivedAt() / window
                : event.ref() + " " + routed.index();
        long until = now + routed.queue().config().idempotencyWindow().toMillis();
        return IdempotencyKey.of(
                until, "replay", isRecovery ? "" : replayKey, identity, requireNonNull(routed.route()));
    }

    private static Rerouted skipped(StoredEvent event, String obstacle) {
        return new Rerouted(event, List.of(), Set.of(), null, obstacle, null);
    }
}
