package dev.forebay.webhook.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.config.ServerConfig;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.SignatureScheme;
import dev.forebay.config.sender.SignedText;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.MessageDigest;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/** Checks an HMAC or a public-key signature against each live key, and then its time. */
public final class SignatureVerifier implements Verifier {
    /** A sender that rotates its keys sends two or three, and each may cost a pass over the body. */
    private static final int MAX_SIGNATURES = 8;

    private final AuthMethod.Signature auth;
    private final SignatureScheme scheme;
    private final @Nullable Pattern separator;
    private final ServerConfig server;

    /** Making and keying a Mac costs more than signing a small body with it. */
    @SuppressWarnings("ThreadLocalUsage") // One instance per source, for the life of the server.
    private final ThreadLocal<List<Mac>> macs;

    SignatureVerifier(AuthMethod.Signature auth, ServerConfig server) {
        this.auth = auth;
        this.scheme = auth.scheme();
        this.separator = scheme.separator().isEmpty() ? null : Pattern.compile(scheme.separator(), Pattern.LITERAL);
        this.server = server;
        this.macs = ThreadLocal.withInitial(
                () -> auth.keys().stream().map(Hmacs::keyed).toList());
    }

    @Override
    public Verification verify(Delivery delivery) {
        String header = delivery.headers().get(scheme.headers().get(0));
        header = header != null ? header : delivery.header(scheme.headers());
        if (header == null) {
            return Verification.HEADER_MISSING;
        }
        List<String> items = separator == null
                ? List.of(header)
                : separator.splitAsStream(header).map(String::strip).toList();
        SignatureScheme.Timestamp place = scheme.timestamp();
        String timestamp = place == null ? "" : timestampAt(place, items, delivery);
        List<byte[]> signed = timestamp == null ? null : signedBytes(scheme.signed(), delivery, timestamp, server);
        if (timestamp == null || signed == null) {
            return Verification.HEADER_MISSING;
        }
        List<byte[]> offered = signaturesIn(items);
        if (offered.isEmpty()) {
            return Verification.MALFORMED;
        }
        Verification verdict = scheme.algorithm().isHmac() ? checkHmac(signed, offered) : checkPublic(signed, offered);
        return verdict == Verification.VERIFIED && place != null ? checkTime(place, timestamp, delivery) : verdict;
    }

    private static @Nullable String timestampAt(
            SignatureScheme.Timestamp place, List<String> items, Delivery delivery) {
        if (!place.headers().isEmpty()) {
            return delivery.header(place.headers());
        }
        return items.stream()
                .filter(item -> item.startsWith(place.prefix()))
                .map(item -> item.substring(place.prefix().length()))
                .findFirst()
                .orElse(null);
    }

    private List<byte[]> signaturesIn(List<String> items) {
        List<byte[]> signatures = new ArrayList<>(1);
        for (String item : items) {
            if (item.startsWith(scheme.prefix()) && signatures.size() < MAX_SIGNATURES) {
                byte[] signature = scheme.encoding()
                        .decode(item.substring(scheme.prefix().length()).strip());
                if (signature != null) {
                    signatures.add(signature);
                }
            }
        }
        return signatures;
    }

    private Verification checkHmac(List<byte[]> signed, List<byte[]> offered) {
        Verification verdict = Verification.MALFORMED;
        for (Mac mac : macs.get()) {
            for (byte[] piece : signed) {
                mac.update(piece);
            }
            byte[] expected = mac.doFinal();
            for (byte[] signature : offered) {
                if (MessageDigest.isEqual(expected, signature)) {
                    return Verification.VERIFIED;
                }
                verdict = signature.length == expected.length ? Verification.MISMATCH : verdict;
            }
        }
        return verdict;
    }

    private Verification checkPublic(List<byte[]> signed, List<byte[]> offered) {
        Verification verdict = Verification.MALFORMED;
        for (Key key : auth.keys()) {
            for (byte[] signature : offered) {
                verdict = verdict.orBetter(checkPublic((PublicKey) key, signed, signature));
                if (verdict == Verification.VERIFIED) {
                    return verdict;
                }
            }
        }
        return verdict;
    }

    private Verification checkPublic(PublicKey key, List<byte[]> signed, byte[] signature) {
        try {
            Signature check = Signature.getInstance(scheme.algorithm().javaName());
            check.initVerify(key);
            for (byte[] piece : signed) {
                check.update(piece);
            }
            return check.verify(signature) ? Verification.VERIFIED : Verification.MISMATCH;
        } catch (SignatureException notASignature) {
            return Verification.MALFORMED;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime cannot check " + scheme.algorithm(), e);
        }
    }

    private Verification checkTime(SignatureScheme.Timestamp place, String timestamp, Delivery delivery) {
        Duration tolerance = auth.tolerance();
        if (tolerance == null) {
            return Verification.VERIFIED;
        }
        Long signedAt = Times.parse(timestamp);
        if (signedAt == null) {
            return Verification.MALFORMED;
        }
        // In whole seconds, which is all that most senders state.
        long age = delivery.receivedAt() / 1000 - signedAt / 1000;
        return (place.mayBeAhead() ? age : Math.abs(age)) > tolerance.toSeconds()
                ? Verification.STALE_TIMESTAMP
                : Verification.VERIFIED;
    }

    /** The bytes that a signature covers, in pieces, so that the body is not copied. Null if a header is missing. */
    public static @Nullable List<byte[]> signedBytes(
            SignedText signed, Delivery delivery, String timestamp, ServerConfig server) {
        List<byte[]> pieces = new ArrayList<>(signed.parts().size());
        for (SignedText.Part part : signed.parts()) {
            byte[] piece = switch (part.kind()) {
                case BODY -> delivery.body();
                case TEXT -> part.values().get(0).getBytes(UTF_8);
                case TIMESTAMP -> asOnTheWire(timestamp);
                case URL -> asOnTheWire(delivery.url(server));
                case HEADER -> asOnTheWire(delivery.header(part.values()));
            };
            if (piece == null) {
                return null;
            }
            pieces.add(piece);
        }
        return pieces;
    }

    /** The HTTP decoder made one character of each byte. */
    private static byte @Nullable [] asOnTheWire(@Nullable String text) {
        return text == null ? null : text.getBytes(ISO_8859_1);
    }
}
