package dev.forebay.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.JsonSpan;
import dev.forebay.base.Texts;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.Provider;
import dev.forebay.config.yaml.Units;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.routing.Evaluation;
import dev.forebay.routing.Evaluator;
import dev.forebay.routing.ExpressionInput;
import dev.forebay.routing.Fanout;
import dev.forebay.routing.RequestVariables;
import dev.forebay.routing.RoutedEvent;
import dev.forebay.routing.Routes;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.Verification;
import dev.forebay.webhook.request.Verifier;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One configured sender. */
public final class Source {

    private static final int MAX_QUICK_BATCH = 16 << 10;
    private static final int MAX_LOGGED_URL = 500;
    private static final Pattern QUERY_VALUE = Pattern.compile("(?<=[?&])([^&=]*)=[^&]*");

    private record Routed(List<Event> events, Fanout fanout) {}

    private final SourceConfig config;
    private final List<Verifier> verifiers;
    private final Handshakes handshakes;
    private final EventReader events;
    private final ServerConfig server;
    private final Routes routes;
    private final PayloadWriter payloads;
    private final SenderReply success;

    private final int maxQuickBody;

    public Source(SourceConfig config, ServerConfig server) {
        this.config = config;
        this.verifiers = config.authMethods().stream()
                .map(auth -> Verifier.of(auth, server))
                .toList();
        this.handshakes = new Handshakes(config, server);
        this.events = new EventReader(config.provider(), config.events());
        this.server = server;
        this.routes = new Routes(config.routes());
        this.payloads = new PayloadWriter(config, new RequestFilter(config), null);
        this.success = SenderReply.of(config.reply());

        boolean publicKeys = config.authMethods().stream()
                .anyMatch(auth -> auth instanceof AuthMethod.Signature signature
                        && !signature.scheme().algorithm().isHmac());
        this.maxQuickBody = publicKeys
                ? -1
                : Math.min(routes.maxQuickBody(), config.events().batches() ? MAX_QUICK_BATCH : Integer.MAX_VALUE);
    }

    public SourceConfig config() {
        return config;
    }

    /** The methods that the source takes, as an {@code Allow} header lists them. */
    public String methods() {
        return handshakes.methods();
    }

    /** The largest body to verify on an event loop. It is -1 with public keys, which are slow at any size. */
    public int maxQuickBody() {
        return maxQuickBody;
    }

    public Routes routes() {
        return routes;
    }

    /** The most events that a request is split into. */
    public int mostEvents() {
        return config.events().batches() && config.events().unbatch() ? Batches.MAX_EVENTS : 1;
    }

    /** If it has any, {@link #receive} must run in an {@link Evaluator}. */
    public boolean hasExpressions() {
        return config.events().hasExpressions() || routes.hasExpressions();
    }

    /** Null unless the request is a handshake without credentials. Throws a {@link HandshakeRefused}. */
    public @Nullable ReceivedRequest answerUnsignedHandshake(HttpMethod method, Delivery delivery) {
        SenderReply reply = handshakes.unsigned(method, delivery);
        return reply == null ? null : new ReceivedRequest(List.of(), new Fanout(), reply, variablesOf(delivery));
    }

    public Verification verify(Delivery delivery) {
        Verification verdict = verifyAsIs(delivery);
        // Some senders sign before they compress, and some after.
        return verdict != Verification.VERIFIED && delivery.wasCompressed()
                ? verdict.orBetter(verifyAsIs(delivery.asSent()))
                : verdict;
    }

    /** The URL that the signature was checked against, fit for a log. Its query counts only where it is signed. */
    public String loggableUrl(Delivery delivery) {
        String whole = config.signsUrl() ? delivery.url(server) : delivery.urlWithoutQuery(server);
        String masked = QUERY_VALUE
                .matcher(whole)
                .replaceAll(pair -> RequestFilter.isCredential(pair.group(1)) ? "$1=<secret>" : "$0");
        return Texts.loggable(masked, MAX_LOGGED_URL);
    }

    /** What a request says of its event, by the preset alone, since no expression runs for a stranger. */
    public Event claimOf(Delivery delivery) {
        return events.read(delivery, JsonSpan.of(delivery.asJson()), 0, () -> 0)
                .list()
                .get(0);
    }

    public RequestFilter filter() {
        return payloads.filter();
    }

    /** As {@link #receive}, for a request from history. The mark goes into each envelope. */
    public ReceivedRequest replay(Delivery delivery, JsonNode mark) {
        return receive(delivery, new PayloadWriter(config, filter(), mark));
    }

    /** One job per event and route. Whatever a verified sender sent is kept, since it cannot be asked to correct it. */
    public ReceivedRequest receive(Delivery delivery) {
        return receive(delivery, payloads);
    }

    private ReceivedRequest receive(Delivery delivery, PayloadWriter writer) {
        JsonSpan body = JsonSpan.of(delivery.asJson());
        RequestVariables variables = variablesOf(delivery);
        SenderReply handshake = handshakes.signed(delivery, body);
        if (handshake != null) {
            return new ReceivedRequest(List.of(), new Fanout(), handshake, variables);
        }
        Routed routed = route(delivery, body, variables, writer, server.roomForJobs());
        if (routed.fanout().isTooLarge()) {
            // Without room, a batch stays whole.
            routed = route(delivery, body, variables, writer, 0);
        }
        boolean byKind = config.provider() == Provider.DISCORD && !config.replyIsGiven();
        return new ReceivedRequest(
                routed.events(), routed.fanout(), byKind ? Discord.success(body) : success, variables);
    }

    /** Stops once the jobs are too many or too large. The room is for the events of a batch. */
    private Routed route(
            Delivery delivery, JsonSpan body, RequestVariables variables, PayloadWriter writer, long room) {
        Fanout fanout = new Fanout();
        EventReader.Events read = events.read(delivery, body, room, () -> writer.overhead(delivery));
        if (read.tooLargeToSplit()) {
            fanout.fault("a batch stayed whole, since its jobs would be over " + Fanout.MAX_JOBS + ", or take over "
                    + Units.describeBytes(server.roomForJobs()));
        }
        Evaluation evaluation = new Evaluation(server, variables);
        List<Event> described = new ArrayList<>(read.list().size());
        for (Event found : read.list()) {
            Event event = config.events().hasExpressions()
                    ? new Overrides(config.events(), evaluation, fanout::fault).apply(found)
                    : found;
            described.add(event);
            byte[] data = writer.write(delivery, event);
            fanout.made(data.length);
            routes.route(routed(event, data, delivery.receivedAt()), evaluation, fanout);
            if (fanout.isTooLarge()) {
                break;
            }
        }
        return new Routed(described, fanout);
    }

    private RequestVariables variablesOf(Delivery delivery) {
        return payloads.filter().variablesOf(delivery.headers(), delivery.query());
    }

    private Verification verifyAsIs(Delivery delivery) {
        Verification verdict = verifiers.isEmpty() ? Verification.VERIFIED : Verification.HEADER_MISSING;
        for (int index = 0; index < verifiers.size() && verdict != Verification.VERIFIED; index++) {
            verdict = verdict.orBetter(verifiers.get(index).verify(delivery));
        }
        return verdict;
    }

    private RoutedEvent routed(Event event, byte[] data, long now) {
        Duration window = config.events().dedupWindow();
        String key = event.dedupKey();
        return new RoutedEvent(
                new ExpressionInput(event.body(), event.type()),
                event.type() == null ? config.name() : Texts.mend(event.type(), Job.MAX_NAME_LENGTH),
                data,
                JobOptions.NONE,
                now,
                Objects.requireNonNullElse(event.occurredAt(), now),
                route -> window == null || key == null
                        ? null
                        : IdempotencyKey.of(now + window.toMillis(), "source", config.name(), route.id(), key));
    }
}
