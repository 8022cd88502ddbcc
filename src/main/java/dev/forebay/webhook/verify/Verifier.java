package dev.forebay.webhook.verify;

import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.Provider;
import dev.forebay.config.sender.Scheme;
import dev.forebay.webhook.request.Batch;
import dev.forebay.webhook.request.RequestValues;

/** Checks a request by one {@link AuthMethod}. */
public interface Verifier {
    Verification verify(RequestValues request);

    static Verifier of(AuthMethod auth, Provider provider, Fetcher fetcher) {
        Verifier whole = ofOne(auth, fetcher);
        return auth.scheme().each() ? request -> ofEach(whole, new Batch(provider.batch(), request)) : whole;
    }

    private static Verifier ofOne(AuthMethod auth, Fetcher fetcher) {
        if (auth.scheme() instanceof Scheme.Signature signature) {
            return new SignatureVerifier(signature, auth, fetcher);
        }
        if (auth.scheme() instanceof Scheme.Token token) {
            return request -> Tokens.verify(token, auth.secrets(), request);
        }
        if (auth.scheme() instanceof Scheme.Basic basic) {
            return request -> Tokens.verify(basic, auth.secrets(), request);
        }
        return auth.scheme() instanceof Scheme.Jwt jwt ? new JwtVerifier(jwt, auth, fetcher) : new TwilioVerifier(auth);
    }

    private static Verification ofEach(Verifier verifier, Batch batch) {
        for (Batch.Item item : batch.items()) {
            Verification verdict = verifier.verify(item.values());
            if (verdict != Verification.VERIFIED) {
                return verdict;
            }
        }
        return batch.items().isEmpty() ? Verification.MALFORMED : Verification.VERIFIED;
    }
}
