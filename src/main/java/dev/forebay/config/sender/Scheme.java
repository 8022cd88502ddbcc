package dev.forebay.config.sender;

import dev.forebay.base.Labelled;
import dev.forebay.config.sender.Template.Kind;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A way for a sender to show who it is, whatever its secrets are. */
public sealed interface Scheme {
    /** Where the proof or the secret stands. */
    Value carrier();

    /** The headers that may carry it. Of several, the first that is present counts. */
    default List<String> headers() {
        return carrier().namesOf(Kind.HEADER);
    }

    /** Whether the sender proves that it has the secret, and does not send it. */
    default boolean isSignature() {
        return !(this instanceof Token || this instanceof Basic);
    }

    /** Whether each event of a batch has its own. */
    default boolean each() {
        return false;
    }

    /** Whether the keys are fetched from the sender, so that a source has none. */
    default boolean fetchesKeys() {
        return false;
    }

    /** What must hold besides. */
    default List<Condition> require() {
        return List.of();
    }

    /**
     * An HMAC, or a signature by a private key.
     *
     * @param separator between the items of a header that contains several; empty if it contains one
     * @param prefix of each item that is a signature
     * @param signed the signature may be of any of its choices
     */
    record Signature(
            Value carrier,
            String separator,
            String prefix,
            Algorithm algorithm,
            Encoding encoding,
            KeyFormat key,
            Value signed,
            @Nullable Timestamp timestamp,
            @Nullable Link certificate,
            List<Condition> require,
            boolean each)
            implements Scheme {
        @Override
        public boolean fetchesKeys() {
            return certificate != null;
        }
    }

    /**
     * The time of signing.
     *
     * @param carrier none if it follows the prefix in an item of the signature's header
     * @param format what a sample has; a request may have any
     * @param tolerance unless the source has its own; null if the time is not checked
     * @param mayBeAhead whether a time in the future passes, as it does in some senders' own libraries
     */
    record Timestamp(
            Value carrier,
            String prefix,
            Format format,
            @Nullable Duration tolerance,
            boolean mayBeAhead) {
        public enum Format implements Labelled {
            SECONDS,
            MILLISECONDS,
            ISO
        }
    }

    /** A secret, sent as it is. A bearer token may come as {@code access_token} in the query instead. */
    record Token(Value carrier, String prefix, boolean each, boolean isBearer) implements Scheme {}

    record Basic(Value carrier) implements Scheme {}

    /** An HMAC of the URL and the form's fields. */
    record Twilio(Value carrier) implements Scheme {}

    /**
     * A JSON Web Token.
     *
     * @param keySet has the keys for RS256; null for HS256 with the source's secrets
     * @param require reads the claims as its fields
     */
    record Jwt(Value carrier, @Nullable URI keySet, List<Condition> require) implements Scheme {
        @Override
        public boolean fetchesKeys() {
            return keySet != null;
        }
    }
}
