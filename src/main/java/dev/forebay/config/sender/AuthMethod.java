package dev.forebay.config.sender;

import dev.forebay.config.yaml.Secret;
import java.security.Key;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A way for a sender to show who it is. Where a header has several names, the first that is present counts. */
public sealed interface AuthMethod {
    /** The headers that may carry the credentials. */
    List<String> headers();

    /** Whether the sender proves that it has the secret, and does not send it. */
    default boolean isSignature() {
        return this instanceof Signature || this instanceof Twilio;
    }

    record Signature(
            SignatureScheme scheme,
            List<Key> keys,
            @Nullable Duration tolerance) implements AuthMethod {
        @Override
        public List<String> headers() {
            return scheme.headers();
        }

        @Override
        public String toString() {
            return "Signature[" + scheme + "]";
        }
    }

    /** A secret, sent as it is. A bearer token may come as {@code access_token} in the query instead. */
    record Token(String header, String prefix, List<Secret> secrets) implements AuthMethod {
        static Token bearer(List<Secret> secrets) {
            return new Token("authorization", "Bearer ", secrets);
        }

        public boolean isBearer() {
            return header.equals("authorization") && prefix.equalsIgnoreCase("Bearer ");
        }

        @Override
        public List<String> headers() {
            return List.of(header);
        }
    }

    record Basic(List<Secret> secrets) implements AuthMethod {
        @Override
        public List<String> headers() {
            return List.of("authorization");
        }
    }

    /** An HMAC of the URL and the form's fields. */
    record Twilio(List<Secret> secrets) implements AuthMethod {
        public static final String HEADER = "x-twilio-signature";

        @Override
        public List<String> headers() {
            return List.of(HEADER);
        }
    }

    /** A secret in each of Microsoft Graph's notifications. */
    record ClientState(List<Secret> secrets) implements AuthMethod {
        @Override
        public List<String> headers() {
            return List.of();
        }
    }
}
