package dev.forebay.webhook.verify;

import dev.forebay.config.sender.AuthMethod;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.PublicUrl;

/** Judges a sender's proof. */
public interface Verifier {
    Verification verify(Delivery delivery);

    static Verifier of(AuthMethod proof, PublicUrl url) {
        if (proof instanceof AuthMethod.Signature signature) {
            return new SignatureVerifier(signature, url);
        }
        if (proof instanceof AuthMethod.Token token) {
            return delivery -> Tokens.verify(token, delivery);
        }
        if (proof instanceof AuthMethod.Basic basic) {
            return delivery -> Tokens.verify(basic, delivery);
        }
        if (proof instanceof AuthMethod.ClientState state) {
            return delivery -> Tokens.verify(state, delivery);
        }
        return new TwilioVerifier(((AuthMethod.Twilio) proof).secrets(), url);
    }
}
