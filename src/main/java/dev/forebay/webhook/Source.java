package dev.forebay.webhook;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Texts;
import dev.forebay.config.RouteConfig;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.Provider;
import dev.forebay.config.sender.Scheme;
import dev.forebay.config.sender.Shape;
import dev.forebay.config.yaml.Units;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.routing.Evaluation;
import dev.forebay.routing.ExpressionInput;
import dev.forebay.routing.Fanout;
import dev.forebay.routing.RequestVariables;
import dev.forebay.routing.RoutedEvent;
import dev.forebay.routing.Routes;
import dev.forebay.webhook.request.Batch;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.RequestValues;
import dev.forebay.webhook.verify.Fetcher;
import dev.forebay.webhook.verify.Verification;
import dev.forebay.webhook.verify.Verifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One configured sender, or one tenant of it. */
public final class Source {
    private static final int MAX_QUICK_BATCH = 16 << 10;
    private static final int MAX_LOGGED_URL = 500;
    private static final Pattern QUERY_VALUE = Pattern.compile("(?<=[?&])([^&=]*)=[^&]*");

    private record Routed(List<Event> events, Fanout fanout) {}

    private record Kind(Shape shape, SenderReply reply) {}

    private final SourceConfig config;
    private final ServerConfig server;
    private final Fetcher fetcher;
    private final IdentityHashMap<Scheme, Verifier> verifiers;
    private final Handshakes handshakes;
    private final List<String> methods;
    private final List<Kind> kinds;
    private final EventReader events;
    private final Routes routes;
    private final PayloadWriter payloads;
    private final int maxQuickBody;

    public Source(SourceConfig config, ServerConfig server) {
        Provider provider = config.provider();
        this.config = config;
        this.server = server;
        this.fetcher = new Fetcher(config);
        this.verifiers = new IdentityHashMap<>();
        config.schemes().forEach(scheme -> verifiers.put(scheme, Verifier.of(scheme, provider, fetcher)));
        this.handshakes = new Handshakes(config, fetcher);
        this.methods = handshakes.methods();
        this.kinds = Stream.concat(
                        provider.cases().stream(), Stream.of(new Provider.Case(provider.shape(), config.reply())))
                .map(kind ->
                        new Kind(kind.shape(), SenderReply.of(config.replyIsGiven() ? config.reply() : kind.reply())))
                .toList();
        this.events = new EventReader(provider, config.events());
        this.routes = new Routes(config.routes());
        this.payloads = new PayloadWriter(config, new RequestFilter(config), null);
        boolean publicKeys = config.schemes()
                .anyMatch(scheme -> scheme.fetchesKeys()
                        || (scheme instanceof Scheme.Signature signature
                                && !signature.algorithm().isHmac()));
        this.maxQuickBody = publicKeys
                ? -1
                : Math.min(routes.maxQuickBody(), provider.batch().isEmpty() ? Integer.MAX_VALUE : MAX_QUICK_BATCH);
    }

    private Source(Source shared, SourceConfig config) {
        this.config = config;
        this.server = shared.server;
        this.fetcher = shared.fetcher;
        this.verifiers = shared.verifiers;
        this.handshakes = new Handshakes(config, fetcher);
        this.methods = shared.methods;
        this.kinds = shared.kinds;
        this.events = shared.events;
        this.routes = shared.routes;
        this.payloads = new PayloadWriter(config, shared.filter(), null);
        this.maxQuickBody = shared.maxQuickBody;
    }

    /** Takes what {@link SourceConfig#forTenant} has made of this source. It is cheap enough to call for each request. */
    public Source forTenant(SourceConfig ofTenant) {
        return new Source(this, ofTenant);
    }

    public SourceConfig config() {
        return config;
    }

    /** Those of its events and of its handshakes. */
    public List<String> methods() {
        return methods;
    }

    /** The largest body to verify on an event loop. It is -1 with public keys, which are slow at any size. */
    public int maxQuickBody() {
        return maxQuickBody;
    }

    public Routes routes() {
        return routes;
    }

    public Fetcher fetcher() {
        return fetcher;
    }

    /** Whether its proof is in the body, so that a stranger's is read. */
    public boolean readsBeforeVerifying() {
        return config.schemes().anyMatch(scheme -> scheme.carrier().isField());
    }

    /** The most events that a request is split into. */
    public int mostEvents() {
        return config.events().unbatch() ? Batch.MAX_EVENTS : 1;
    }

    /** If it has any, {@link #receive} must run in an {@link Evaluator}. */
    public boolean hasExpressions() {
        return config.events().hasExpressions() || routes.hasExpressions();
    }

    /** Null unless the request is a handshake without credentials. Throws a {@link HandshakeRefused}. */
    public @Nullable ReceivedRequest answerUnsignedHandshake(Delivery delivery) {
        HandshakeAnswer answer = handshakes.unsigned(valuesOf(delivery));
        return answer == null ? null : answered(answer, delivery);
    }

    /** After {@link Verification#KEY_UNAVAILABLE}, ask again once the {@link #fetcher} has settled. */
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
                .replaceAll(pair -> Delivery.isCredential(pair.group(1)) ? "$1=<secret>" : "$0");
        return Texts.loggable(masked, MAX_LOGGED_URL);
    }

    /** What a request says of its event, by the provider alone, since no expression runs for a stranger. */
    public Event claimOf(Delivery delivery) {
        RequestValues request = valuesOf(delivery).unverified();
        return events.claimOf(request, kindOf(request).shape());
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
        RequestValues request = valuesOf(delivery);
        HandshakeAnswer handshake = handshakes.signed(request);
        if (handshake != null) {
            return answered(handshake, delivery);
        }
        Kind kind = kindOf(request);
        RequestVariables variables = variablesOf(delivery);
        Routed routed = route(request, kind.shape(), variables, writer, server.roomForJobs());
        if (routed.fanout().isTooLarge()) {
            // Without room, a batch stays whole.
            routed = route(request, kind.shape(), variables, writer, 0);
        }
        return new ReceivedRequest(routed.events(), routed.fanout(), kind.reply(), variables, null);
    }

    /** Stops once the jobs are too many or too large. The room is for the events of a batch. */
    private Routed route(
            RequestValues request, Shape shape, RequestVariables variables, PayloadWriter writer, long room) {
        Delivery delivery = request.delivery();
        Fanout fanout = new Fanout();
        EventReader.Events read = events.read(request, shape, room, () -> writer.overhead(delivery));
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

    /** The last kind has no conditions. */
    private Kind kindOf(RequestValues request) {
        int index = 0;
        while (!request.meets(kinds.get(index).shape().when())) {
            index++;
        }
        return kinds.get(index);
    }

    private ReceivedRequest answered(HandshakeAnswer handshake, Delivery delivery) {
        return new ReceivedRequest(List.of(), new Fanout(), handshake.reply(), variablesOf(delivery), handshake);
    }

    private RequestValues valuesOf(Delivery delivery) {
        return new RequestValues(config, server, delivery);
    }

    private RequestVariables variablesOf(Delivery delivery) {
        return payloads.filter().variablesOf(delivery.headers(), delivery.query(), config.tenant());
    }

    private Verification verifyAsIs(Delivery delivery) {
        RequestValues request = valuesOf(delivery).unverified();
        List<AuthMethod> auths = config.authMethods();
        Verification verdict = auths.isEmpty() ? Verification.VERIFIED : Verification.HEADER_MISSING;
        for (int index = 0; index < auths.size() && verdict != Verification.VERIFIED; index++) {
            AuthMethod auth = auths.get(index);
            verdict = verdict.orBetter(
                    requireNonNull(verifiers.get(auth.scheme())).verify(request, auth));
        }
        return verdict;
    }

    private RoutedEvent routed(Event event, byte[] data, long now) {
        Duration window = config.events().dedupWindow();
        Event.Key key = event.key();
        return new RoutedEvent(
                new ExpressionInput(event.body(), event.type()),
                event.name() == null ? config.name() : Texts.mend(event.name(), Job.MAX_NAME_LENGTH),
                data,
                JobOptions.NONE,
                now,
                Objects.requireNonNullElse(event.occurredAt(), now),
                route -> window == null || key == null ? null : keyOn(route, key, now + window.toMillis()));
    }

    private IdempotencyKey keyOn(RouteConfig route, Event.Key key, long until) {
        IdempotencyKey current = keyOn(route, key.current(), until);
        return key.former().equals(key.current()) ? current : current.formerly(keyOn(route, key.former(), until));
    }

    private IdempotencyKey keyOn(RouteConfig route, String event, long until) {
        String tenant = config.tenant();
        return tenant == null
                ? IdempotencyKey.of(until, "source", config.name(), route.id(), event)
                : IdempotencyKey.of(until, "tenant", config.name(), tenant, route.id(), event);
    }
}
