package dev.forebay.webhook.request;

import dev.forebay.config.ServerConfig;
import dev.forebay.config.sender.AuthMethod;

/** Checks a request by one {@link AuthMethod}. */
public interface Verifier {
    Verification verify(Delivery delivery);

    static Verifier of(AuthMethod auth, ServerConfig server) {
        if (auth instanceof AuthMethod.Signature signature) {
            return new SignatureVerifier(signature, server);
        }
        if (auth instanceof AuthMethod.Token token) {
            return delivery -> Tokens.verify(token, delivery);
        }
        if (auth instanceof AuthMethod.Basic basic) {
            return delivery -> Tokens.verify(basic, delivery);
        }
        if (auth instanceof AuthMethod.ClientState state) {
            return delivery -> Tokens.verify(state, delivery);
        }
        return new TwilioVerifier(((AuthMethod.Twilio) auth).secrets(), server);
    }
}
