package dev.forebay.config;

import dev.forebay.base.Labelled;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.EventConfig;
import dev.forebay.config.sender.Method;
import dev.forebay.config.sender.Provider;
import dev.forebay.config.sender.Providers;
import dev.forebay.config.sender.Scheme;
import dev.forebay.config.sender.SuccessReply;
import dev.forebay.config.sender.Template.Kind;
import dev.forebay.config.yaml.Rate;
import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import dev.forebay.config.yaml.Units;
import dev.forebay.queue.Queues;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An outside sender of webhooks.
 *
 * @param tenant set in the copy that stands for one of its tenants
 * @param authMethods a request needs one of them; none for a source that anyone may post to
 * @param settings what its provider's templates ask for, by name
 * @param methods those that bring events
 * @param replyIsGiven whether the reply is the source's own, and so applies to every kind of event
 */
public record SourceConfig(
        String name,
        boolean hasTenants,
        @Nullable String tenant,
        Provider provider,
        List<AuthMethod> authMethods,
        Map<String, List<Secret>> settings,
        Set<String> methods,
        @Nullable FetchVia fetchVia,
        EventConfig events,
        SuccessReply reply,
        boolean replyIsGiven,
        Payload payload,
        boolean raw,
        int maxBodySize,
        @Nullable Rate rateLimit,
        Recording recording,
        List<RouteConfig> routes) {
    public enum Payload implements Labelled {
        ENVELOPE,
        BODY
    }

    static SourceConfig read(
            String name,
            Setting at,
            Providers providers,
            ServerConfig server,
            @Nullable HistoryConfig history,
            Queues queues) {
        if (!name.matches("[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}")) {
            at.reject("must be a name of letters, digits, '_', '.' and '-', since it is part of a URL");
        }
        Provider provider = providers.of(at);
        Payload payload = at.get("payload").choice(Payload.class, Payload.ENVELOPE);
        boolean raw = at.get("raw").flag(false);
        if (raw && payload == Payload.BODY) {
            at.get("raw").reject("adds to the envelope, so it cannot go with `payload: body`");
        }
        int maxBodySize =
                (int) at.get("maxBodySize").size(server.maxBodySizeFor(provider.maxBodySize()), 256 * Units.MB);
        if (maxBodySize > server.maxBufferedBytes()) {
            String most = Units.describeBytes(server.maxBufferedBytes());
            at.get("maxBodySize").reject("must be at most server.maxBufferedBytes, " + most);
        }
        boolean hasTenants = at.get("tenants").flag(false);
        if (hasTenants) {
            rejectWhatTenantsCannotHave(at, provider);
        }
        return new SourceConfig(
                name,
                hasTenants,
                null,
                provider,
                AuthMethod.readAll(at, provider, hasTenants),
                provider.readSettings(at),
                Method.readAll(at.get("methods"), provider.methods()),
                provider.fetches() ? FetchVia.read(at.get("fetchVia")) : null,
                EventConfig.read(at, provider),
                SuccessReply.read(at.get("reply"), provider.reply()),
                at.get("reply").isPresent(),
                payload,
                raw,
                maxBodySize,
                Rate.read(at.get("rateLimit")),
                Recording.read(at, history, provider.secretFields()),
                RouteConfig.readAll(at.get("routes"), queues));
    }

    private static void rejectWhatTenantsCannotHave(Setting at, Provider provider) {
        Setting tenants = at.get("tenants");
        if (provider.schemes().isEmpty()) {
            tenants.reject(
                    "needs a provider with secrets, since nothing else keeps one tenant from passing for another");
        } else if (provider.schemes().stream().anyMatch(Scheme::fetchesKeys)) {
            tenants.reject("cannot go with this provider: its sender signs for all its customers with the same keys,"
                    + " so one tenant could pass for another");
        } else if (provider.handsOverSecret()) {
            tenants.reject("cannot go with this provider: its sender tells the secret in a handshake, which the status"
                    + " would show, and a tenant's secret is never shown");
        }
        if (at.get("secrets").isPresent()) {
            at.get("secrets").reject("cannot go with `tenants: true`; `forebay tenants set` gives each tenant its own");
        }
    }

    /** Gives the source as one tenant has it. Without secrets, no request passes. */
    public SourceConfig forTenant(String tenantName, List<Secret> secrets, AuthMethod.Flaws flaws) {
        return new SourceConfig(
                name,
                true,
                tenantName,
                provider,
                AuthMethod.withSecrets(authMethods, secrets, flaws),
                settings,
                methods,
                fetchVia,
                events,
                reply,
                replyIsGiven,
                payload,
                raw,
                maxBodySize,
                rateLimit,
                recording,
                routes);
    }

    public Stream<Scheme> schemes() {
        return authMethods.stream().map(AuthMethod::scheme);
    }

    public boolean signsUrl() {
        return schemes()
                .anyMatch(scheme -> scheme instanceof Scheme.Twilio
                        || (scheme instanceof Scheme.Signature signature
                                && (signature.signed().has(Kind.URL)
                                        || signature.signed().has(Kind.UNESCAPED_URL))));
    }
}
