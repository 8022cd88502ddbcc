package dev.forebay.history;

import dev.forebay.base.Clock;
import dev.forebay.base.Texts;
import dev.forebay.base.TokenBucket;
import dev.forebay.config.Config;
import dev.forebay.config.FieldPath;
import dev.forebay.config.HistoryConfig;
import dev.forebay.config.Recording;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.TopicConfig;
import dev.forebay.config.sender.Presets;
import dev.forebay.config.sender.Scheme;
import dev.forebay.history.store.Gap;
import dev.forebay.history.store.JobLink;
import dev.forebay.history.store.NewEvent;
import dev.forebay.metrics.Metrics;
import dev.forebay.routing.JobResult;
import dev.forebay.routing.TopicEvent;
import dev.forebay.webhook.Event;
import dev.forebay.webhook.Source;
import dev.forebay.webhook.request.Delivery;
import io.vertx.core.http.HttpHeaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes requests for history. It never waits and never fails, and is safe on any thread. */
public final class Recorder {
    /** Roughly what the objects around an event take, and those around a job. */
    private static final int EVENT_BYTES = 400;

    private static final int JOB_BYTES = 200;
    private static final int LONGEST_NAME = 200;
    /** In a minute, one source's refusals may fill this part of the room for all. */
    private static final int SHARE_PER_MINUTE = 4;

    /** A source's tenants are spread over so many shares of its caps, which bounds their state however many they are. */
    private static final int TENANT_SHARES = 64;

    /** One such share may take this part of its source's allowance. */
    private static final int PARTS_FOR_TENANTS = 4;

    private record Allowance(TokenBucket requests, TokenBucket bytes) {
        boolean hasRoom(long size, long now) {
            return requests.millisUntil(1, now) == 0 && bytes.millisUntil(size, now) == 0;
        }

        boolean take(long size, long now) {
            return bytes.millisUntil(size, now) == 0 && requests.take(1, now) == 0 && bytes.take(size, now) == 0;
        }
    }

    final HistoryConfig config;
    final Unwritten unwritten;
    final Gaps gaps;
    private final Clock clock;
    private final Recording ofUnknownSources;
    private final Map<String, Allowance> allowances = new ConcurrentHashMap<>();
    private volatile Set<String> tokenHeaders = Set.of();
    private volatile Duration longestKeep;

    public Recorder(HistoryConfig config, Metrics metrics, Clock clock) {
        this.config = config;
        this.unwritten = new Unwritten(config.maxBufferedBytes());
        this.gaps = new Gaps(metrics);
        this.clock = clock;
        this.longestKeep = config.keep();
        this.ofUnknownSources = new Recording(
                config.keep(),
                Presets.secretFields().stream().map(FieldPath::of).toList(),
                false);
        metrics.gauge("forebay.history.buffered.bytes", "Events that wait to be written to history", unwritten::bytes);
    }

    public void reload(Config reloaded) {
        tokenHeaders = reloaded.sources().values().stream()
                .flatMap(SourceConfig::schemes)
                .filter(Scheme.Token.class::isInstance)
                .flatMap(scheme -> scheme.headers().stream())
                .collect(Collectors.toSet());
        longestKeep = Stream.concat(
                        reloaded.sources().values().stream().map(SourceConfig::recording),
                        reloaded.topics().values().stream().map(TopicConfig::recording))
                .flatMap(recording -> Stream.ofNullable(recording.keep()))
                .reduce(config.keep(), BinaryOperator.maxBy(Duration::compareTo));
    }

    /** A handshake has no events, and is not recorded. */
    public void webhook(Incoming request, Source source, List<Event> events, List<JobResult> results) {
        long size = 0;
        for (Event event : events) {
            byte[] json = event.body().json();
            size += json == null || json == request.delivery().body() ? 0 : json.length;
        }
        accept(
                request,
                source.config().name(),
                source.config().recording(),
                events.size(),
                size,
                results,
                (maker, jobs) -> maker.ofWebhook(source, events, jobs));
    }

    public void published(Incoming request, TopicConfig topic, List<TopicEvent> events, List<JobResult> results) {
        long size = events.stream().mapToLong(event -> event.data().length).sum();
        accept(
                request,
                topic.name(),
                topic.recording(),
                events.size(),
                size,
                results,
                (maker, jobs) -> maker.ofTopic(events, jobs));
    }

    /** The source is null if there is none of that name. It names the tenant of the request, who may not exist. */
    public void refused(Incoming request, String name, @Nullable Source source, boolean tenantExists, Refusal refusal) {
        Recording recording =
                source == null ? ofUnknownSources : source.config().recording();
        Duration keep = recording.keep();
        if (keep == null) {
            return;
        }
        String known = source == null ? null : name;
        long receivedAt = request.delivery().receivedAt();
        boolean keepsBody = request.hasBody() && request.delivery().body().length <= maxRefusedBody();
        long size = EVENT_BYTES + (keepsBody ? request.size() : request.headBytes());
        String share = source == null ? "" : shareOf(source.config(), tenantExists);
        if (admits(Objects.requireNonNullElse(known, ""), share, size)) {
            NewEvents maker = new NewEvents(detached(request, keepsBody), recording, keep);
            if (unwritten.offer(new Unwritten.Request(
                    known,
                    true,
                    receivedAt,
                    1,
                    size,
                    () -> List.of(
                            maker.ofRefusal(Texts.mend(name, LONGEST_NAME), source, share, refusal, tokenHeaders))))) {
                return;
            }
        }
        gaps.note(known, Gap.Cause.REFUSALS_CAPPED, receivedAt, receivedAt, 1);
    }

    /** Whether a request to an unknown source might be kept now, so that its body is worth reading. */
    public boolean wantsUnknownSource() {
        long now = clock.monotonicMillis();
        return allowanceOf("", 1, now).hasRoom(EVENT_BYTES, now);
    }

    public int maxRefusedBody() {
        return config.refused().maxBodySize();
    }

    Duration longestKeep() {
        return longestKeep;
    }

    private void accept(
            Incoming request,
            String name,
            Recording recording,
            int events,
            long furtherBytes,
            List<JobResult> results,
            BiFunction<NewEvents, List<List<JobLink>>, List<NewEvent>> make) {
        Duration keep = recording.keep();
        if (keep == null || events == 0) {
            return;
        }
        long receivedAt = request.delivery().receivedAt();
        // Each event is stored with the request's head.
        long size = request.size()
                + furtherBytes
                + (long) events * EVENT_BYTES
                + (events - 1) * request.headBytes()
                + (long) results.size() * JOB_BYTES;
        List<List<JobLink>> jobs = linksByEvent(results, events);
        if (!unwritten.offer(new Unwritten.Request(
                name,
                false,
                receivedAt,
                events,
                size,
                () -> make.apply(new NewEvents(request, recording, keep), jobs)))) {
            gaps.note(name, Gap.Cause.BUFFER_FULL, receivedAt, receivedAt, events);
        }
    }

    /** Unlike the results, they keep no job's data in memory. */
    private static List<List<JobLink>> linksByEvent(List<JobResult> results, int events) {
        List<List<JobLink>> byEvent = new ArrayList<>(events);
        while (byEvent.size() < events) {
            byEvent.add(new ArrayList<>(1));
        }
        for (JobResult result : results) {
            if (result.routed() != null) {
                byEvent.get(result.index()).add(JobLink.of(result, 0, false, null));
            }
        }
        return byEvent;
    }

    /** All names that no tenant has count as one. */
    private static String shareOf(SourceConfig source, boolean tenantExists) {
        if (!source.hasTenants()) {
            return source.name();
        }
        return source.name() + "/"
                + (tenantExists ? Math.floorMod(Objects.hashCode(source.tenant()), TENANT_SHARES) : TENANT_SHARES);
    }

    private boolean admits(String source, String share, long size) {
        long now = clock.monotonicMillis();
        Allowance whole = allowanceOf(source, 1, now);
        return (share.equals(source)
                        || (whole.hasRoom(size, now)
                                && allowanceOf(share, PARTS_FOR_TENANTS, now).take(size, now)))
                && whole.take(size, now);
    }

    private Allowance allowanceOf(String share, int parts, long now) {
        HistoryConfig.Refused caps = config.refused();
        return allowances.computeIfAbsent(
                share,
                first -> new Allowance(
                        new TokenBucket(
                                Math.max(1, caps.rateLimit().max() / parts),
                                caps.rateLimit().duration(),
                                now),
                        new TokenBucket(
                                Math.max(1, caps.maxSize() / SHARE_PER_MINUTE / parts), Duration.ofMinutes(1), now)));
    }

    /** The server clears the headers of a request that it answers early. */
    private static Incoming detached(Incoming request, boolean keepsBody) {
        Delivery given = request.delivery();
        byte[] none = {};
        Delivery copy = new Delivery(
                given.method(),
                given.path(),
                given.query(),
                HttpHeaders.headers().addAll(given.headers()),
                keepsBody ? given.body() : none,
                keepsBody ? given.sent() : none,
                given.receivedAt());
        return new Incoming(request.id(), copy, keepsBody, request.headBytes());
    }
}
