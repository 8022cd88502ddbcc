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
 * @param authMethods a request needs one of them; none for a source that anyone may post to
 * @param settings what its provider's templates ask for, by name
 * @param methods those that bring events
 * @param replyIsGiven whether the reply is the source's own, and so applies to every kind of event
 */
public record SourceConfig(
        String name,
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
        return new SourceConfig(
                name,
                provider,
                AuthMethod.readAll(at, provider),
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
