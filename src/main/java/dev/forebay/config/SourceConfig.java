package dev.forebay.config;

import dev.forebay.base.Labelled;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.EventConfig;
import dev.forebay.config.sender.Preset;
import dev.forebay.config.sender.Presets;
import dev.forebay.config.sender.Provider;
import dev.forebay.config.sender.SignedText;
import dev.forebay.config.sender.SuccessReply;
import dev.forebay.config.yaml.Rate;
import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import dev.forebay.config.yaml.Units;
import dev.forebay.queue.Queues;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An outside sender of webhooks.
 *
 * @param authMethods a request needs one of them; none for a source that anyone may post to
 * @param verifyToken for Meta's handshake
 * @param replyIsGiven whether the reply is the source's own, and so applies to every kind of event
 */
public record SourceConfig(
        String name,
        Provider provider,
        List<AuthMethod> authMethods,
        @Nullable Secret verifyToken,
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
            String name, Setting at, ServerConfig server, @Nullable HistoryConfig history, Queues queues) {
        if (!name.matches("[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}")) {
            at.reject("must be a name of letters, digits, '_', '.' and '-', since it is part of a URL");
        }
        at.get("provider").require();
        Provider provider = at.get("provider").choice(Provider.class, Provider.HMAC);
        Preset preset = Presets.of(provider);
        String verifyToken = provider == Provider.META ? at.get("verifyToken").optionalText() : null;
        Payload payload = at.get("payload").choice(Payload.class, Payload.ENVELOPE);
        boolean raw = at.get("raw").flag(false);
        if (raw && payload == Payload.BODY) {
            at.get("raw").reject("adds to the envelope, so it cannot go with `payload: body`");
        }
        int maxBodySize = (int) at.get("maxBodySize").size(server.maxBodySize(), 256 * Units.MB);
        if (maxBodySize > server.maxBufferedBytes()) {
            String most = Units.describeBytes(server.maxBufferedBytes());
            at.get("maxBodySize").reject("must be at most server.maxBufferedBytes, " + most);
        }
        return new SourceConfig(
                name,
                provider,
                preset.authMethods.apply(at),
                verifyToken == null ? null : new Secret(verifyToken),
                EventConfig.read(at, preset),
                SuccessReply.read(at.get("reply"), preset.reply),
                at.get("reply").isPresent(),
                payload,
                raw,
                maxBodySize,
                Rate.read(at.get("rateLimit")),
                Recording.read(at, history, preset.secretFields),
                RouteConfig.readAll(at.get("routes"), queues));
    }

    public boolean signsUrl() {
        return authMethods.stream()
                .anyMatch(auth -> auth instanceof AuthMethod.Twilio
                        || (auth instanceof AuthMethod.Signature signature
                                && signature.scheme().signed().has(SignedText.Kind.URL)));
    }
}
