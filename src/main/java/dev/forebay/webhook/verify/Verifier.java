package dev.forebay.webhook.verify;

import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.Provider;
import dev.forebay.config.sender.Scheme;
import dev.forebay.webhook.request.Batch;
import dev.forebay.webhook.request.RequestValues;

/** Checks requests by one {@link Scheme}. It has no secrets of its own, so all tenants of a source share it. */
public interface Verifier {
    Verification verify(RequestValues request, AuthMethod auth);

    static Verifier of(Scheme scheme, Provider provider, Fetcher fetcher) {
        Verifier whole = ofOne(scheme, fetcher);
        return scheme.each() ? (request, auth) -> ofEach(whole, auth, new Batch(provider.batch(), request)) : whole;
    }

    private static Verifier ofOne(Scheme scheme, Fetcher fetcher) {
        if (scheme instanceof Scheme.Signature signature) {
            return new SignatureVerifier(signature, fetcher);
        }
        if (scheme instanceof Scheme.Token token) {
            return (request, auth) -> Tokens.verify(token, auth.secrets(), request);
        }
        if (scheme instanceof Scheme.Basic basic) {
            return (request, auth) -> Tokens.verify(basic, auth.secrets(), request);
        }
        return scheme instanceof Scheme.Jwt jwt ? new JwtVerifier(jwt, fetcher) : new TwilioVerifier();
    }

    private static Verification ofEach(Verifier verifier, AuthMethod auth, Batch batch) {
        for (Batch.Item item : batch.items()) {
            Verification verdict = verifier.verify(item.values(), auth);
            if (verdict != Verification.VERIFIED) {
                return verdict;
            }
        }
        return batch.items().isEmpty() ? Verification.MALFORMED : Verification.VERIFIED;
    }
}
