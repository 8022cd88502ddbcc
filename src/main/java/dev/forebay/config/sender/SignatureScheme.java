package dev.forebay.config.sender;

import dev.forebay.base.Labelled;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a signature is made and written down.
 *
 * @param separator between the items of a header that contains several; empty if it contains one
 * @param prefix of each item that is a signature
 */
public record SignatureScheme(
        List<String> headers,
        String separator,
        String prefix,
        Algorithm algorithm,
        Encoding encoding,
        SignedText signed,
        @Nullable Timestamp timestamp) {

    public enum Algorithm {
        SHA1("HmacSHA1"),
        SHA256("HmacSHA256"),
        SHA512("HmacSHA512"),
        ECDSA("SHA256withECDSA"),
        ED25519("Ed25519");

        private final String javaName;

        Algorithm(String javaName) {
            this.javaName = javaName;
        }

        public String javaName() {
            return javaName;
        }

        public boolean isHmac() {
            return this != ECDSA && this != ED25519;
        }
    }

    public enum Encoding implements Labelled {
        HEX,
        BASE64;

        public String encode(byte[] bytes) {
            return this == HEX
                    ? HexFormat.of().formatHex(bytes)
                    : Base64.getEncoder().encodeToString(bytes);
        }

        /** Null for text in another encoding. */
        public byte @Nullable [] decode(String text) {
            try {
                return this == HEX
                        ? HexFormat.of().parseHex(text)
                        : Base64.getDecoder().decode(text);
            } catch (IllegalArgumentException otherEncoding) {
                return null;
            }
        }
    }

    /**
     * Where the time of signing stands: in a header of its own, or else after a prefix in the signature's header.
     *
     * @param mayBeAhead whether a time in the future passes, as it does in some senders' own libraries
     */
    public record Timestamp(List<String> headers, String prefix, boolean mayBeAhead) {
        static Timestamp inHeader(String... names) {
            return new Timestamp(List.of(names), "", false);
        }

        static Timestamp inItem(String prefix) {
            return new Timestamp(List.of(), prefix, false);
        }

        Timestamp orAhead() {
            return new Timestamp(headers, prefix, true);
        }
    }

    /** An HMAC-SHA256 of the body. */
    static SignatureScheme in(Encoding encoding, String prefix, String... headers) {
        return new SignatureScheme(
                List.of(headers), "", prefix, Algorithm.SHA256, encoding, SignedText.parse("{body}"), null);
    }

    SignatureScheme separatedBy(String text) {
        return new SignatureScheme(headers, text, prefix, algorithm, encoding, signed, timestamp);
    }

    SignatureScheme using(Algorithm other) {
        return new SignatureScheme(headers, separator, prefix, other, encoding, signed, timestamp);
    }

    SignatureScheme over(String template, Timestamp time) {
        return new SignatureScheme(headers, separator, prefix, algorithm, encoding, SignedText.parse(template), time);
    }
}
