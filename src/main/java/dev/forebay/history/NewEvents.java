package dev.forebay.history;

import static java.util.Objects.requireNonNull;

import dev.forebay.body.Body;
import dev.forebay.config.Recording;
import dev.forebay.history.store.Content;
import dev.forebay.history.store.Head;
import dev.forebay.history.store.JobLink;
import dev.forebay.history.store.NewEvent;
import dev.forebay.history.store.Ref;
import dev.forebay.history.store.Summary;
import dev.forebay.job.Verdict;
import dev.forebay.routing.TopicEvent;
import dev.forebay.webhook.Event;
import dev.forebay.webhook.RequestFilter;
import dev.forebay.webhook.Source;
import dev.forebay.webhook.request.Delivery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes what history keeps of a request. That reads its body again, so it is not for an event loop. */
record NewEvents(Incoming request, Recording recording, Duration keep) {
    /** Each event of a batch keeps only its own part of the body, so that it can be erased alone. */
    List<NewEvent> ofWebhook(Source source, List<Event> events, List<List<JobLink>> byEvent) {
        Delivery delivery = request.delivery();
        List<NewEvent> made = new ArrayList<>(events.size());
        for (int index = 0; index < events.size(); index++) {
            Event event = events.get(index);
            Redactor redactor = new Redactor(recording.redact());
            byte[] body = events.size() == 1
                    ? redactor.body(delivery)
                    : redactor.json(requireNonNull(event.body().json()));
            boolean needsSent = source.config().raw() && events.size() == 1 && !redactor.hasRedacted();
            Head head = headOf(source.filter(), redactor, needsSent, null);
            Summary summary = summaryOf(
                    refOf(index, events.size()),
                    false,
                    source.config().name(),
                    source.config().tenant(),
                    redactor.unlessRemoved(event.id()),
                    redactor.unlessRemoved(event.type()),
                    byEvent.get(index));
            made.add(new NewEvent(summary, new Content(head, body), keep, null));
        }
        return made;
    }

    List<NewEvent> ofTopic(List<TopicEvent> events, List<List<JobLink>> byEvent) {
        return events.stream()
                .map(event -> {
                    Redactor redactor = new Redactor(recording.redact());
                    byte[] data = redactor.json(event.data());
                    Head head = headOf(
                            RequestFilter.OF_PRODUCERS,
                            redactor,
                            false,
                            new Head.Published(
                                    event.client(),
                                    event.requestKey(),
                                    redactor.options(event.options()).json()));
                    Summary summary = summaryOf(
                            refOf(event.index(), events.size()),
                            true,
                            event.topic(),
                            null,
                            redactor.unlessRemoved(event.id()),
                            redactor.unlessRemoved(event.name()),
                            byEvent.get(event.index()));
                    return new NewEvent(summary, new Content(head, data), keep, null);
                })
                .toList();
    }

    /** It stays whole, since its signature covers the whole. */
    NewEvent ofRefusal(String name, @Nullable Source source, String share, Refusal refusal, Set<String> tokenHeaders) {
        Delivery delivery = request.delivery();
        Credentials credentials = new Credentials(delivery, source == null ? null : source.config(), tokenHeaders);
        Redactor redactor = new Redactor(recording.redact());
        byte[] body = request.hasBody() ? redactor.body(delivery) : null;
        byte[] sent = delivery.wasCompressed() && !redactor.hasRedacted() ? delivery.sent() : null;
        String tenant = source == null ? null : source.config().tenant();
        // The rest of a path that means nothing here may be a secret.
        boolean isStray =
                source == null ? name.endsWith("/...") : source.config().hasTenants() && tenant == null;
        String path = isStray ? "/hooks/" + name : delivery.path();
        Head head = new Head(
                method(),
                path,
                redactor.query(credentials.query, delivery),
                redactor.headers(credentials.headers, any -> false),
                sent,
                redactor.hasRedacted(),
                new Head.Refused(refusal.detail(), credentials.digests(request.id()), refusal.followsVerification()),
                null);
        Event claim = source == null ? Event.of(Body.of(null)) : source.claimOf(delivery);
        Verdict outcome = Verdict.ofRefusal(refusal.status());
        Summary summary = new Summary(
                refOf(0, 1),
                false,
                name,
                tenant,
                redactor.unlessRemoved(claim.id()),
                redactor.unlessRemoved(claim.type()),
                outcome,
                refusal.check(),
                List.of());
        return new NewEvent(summary, new Content(head, body), keep, share);
    }

    private Head headOf(
            RequestFilter filter, Redactor redactor, boolean needsSent, Head.@Nullable Published published) {
        Delivery delivery = request.delivery();
        String query = redactor.query(Credentials.without(delivery.query(), Delivery::isCredential), delivery);
        Map<String, String> headers =
                redactor.headers(filter.headersOf(delivery.headers(), delivery.query()), Credentials::isSecretLike);
        return new Head(
                method(),
                delivery.path(),
                query,
                headers,
                needsSent && delivery.wasCompressed() ? delivery.sent() : null,
                redactor.hasRedacted(),
                null,
                published);
    }

    private @Nullable String method() {
        return request.delivery().method().equals(Delivery.POST)
                ? null
                : request.delivery().method();
    }

    private Ref refOf(int index, int events) {
        return new Ref(request.id(), events == 1 ? Ref.WHOLE : index);
    }

    private static Summary summaryOf(
            Ref ref,
            boolean isTopic,
            String source,
            @Nullable String tenant,
            @Nullable String id,
            @Nullable String type,
            List<JobLink> jobs) {
        return new Summary(ref, isTopic, source, tenant, id, type, Verdict.of(jobs, JobLink::answer), null, jobs);
    }
}
