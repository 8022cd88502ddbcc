package dev.forebay.webhook.verify;

import static java.util.Objects.requireNonNull;

import dev.forebay.config.sender.Algorithm;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.Link;
import dev.forebay.config.sender.Scheme;
import dev.forebay.config.sender.Template;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.Hmacs;
import dev.forebay.webhook.request.RequestValues;
import dev.forebay.webhook.request.Times;
import java.net.URI;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/** Checks an HMAC or a public-key signature against each live key, and then its time. */
final class SignatureVerifier implements Verifier {
    private static final List<String> NO_TIME = List.of("");

    private final Scheme.Signature scheme;
    private final Fetcher fetcher;
    private final Pattern separator;

    /** Making a Mac costs more than signing a small body with it. */
    @SuppressWarnings("ThreadLocalUsage") // One instance per source, for the life of the server.
    private final ThreadLocal<Mac> macs;

    SignatureVerifier(Scheme.Signature scheme, Fetcher fetcher) {
        this.scheme = scheme;
        this.fetcher = fetcher;
        Scheme.Timestamp time = scheme.timestamp();
        // A proxy joins a header's lines with commas, which a prefix may contain too.
        String betweenLines = ",\\s*(?=(?i)" + Pattern.quote(scheme.prefix())
                + (time != null && time.carrier().isNone() ? "|" + Pattern.quote(time.prefix()) : "") + ")";
        this.separator = Pattern.compile(
                betweenLines + (scheme.separator().isEmpty() ? "" : "|" + Pattern.quote(scheme.separator())));

        this.macs = ThreadLocal.withInitial(() -> Hmacs.blank(scheme.algorithm().javaName()));
    }

    @Override
    public Verification verify(RequestValues request, AuthMethod auth) {
        List<String> items = itemsIn(Proofs.in(request, scheme.carrier()));
        List<byte[]> offered = signaturesIn(items);
        Verification missing = Proofs.missing(scheme.carrier());
        Verification verdict = missing;
        for (String timestamp : items.isEmpty() ? List.<String>of() : timestampsIn(items, request)) {
            request.supplying(part -> timestamp);
            for (Template text : scheme.signed().choices()) {
                List<byte[]> signed = request.bytes(text);
                Verification checked = signed == null ? missing : check(request, auth.keys(), signed, offered);
                verdict = verdict.orBetter(
                        checked == Verification.VERIFIED
                                ? checkTime(timestamp, auth.tolerance(), request.delivery())
                                : checked);
                if (verdict == Verification.VERIFIED) {
                    return verdict;
                }
            }
        }
        return verdict;
    }

    private List<String> itemsIn(List<String> lines) {
        if (lines.size() == 1 && scheme.separator().isEmpty() && lines.get(0).indexOf(',') < 0) {
            return lines;
        }
        List<String> items = new ArrayList<>();
        for (String line : lines) {
            for (String item : separator.split(line, -1)) {
                items.add(item.strip());
            }
        }
        return items;
    }

    private List<String> timestampsIn(List<String> items, RequestValues request) {
        Scheme.Timestamp place = scheme.timestamp();
        if (place == null) {
            return NO_TIME;
        }
        if (!place.carrier().isNone()) {
            String stated = request.text(place.carrier());
            // One that is missing from a signed body fails only where the time is checked.
            return stated != null ? List.of(stated) : place.carrier().isField() ? NO_TIME : List.of();
        }
        List<String> times = new ArrayList<>(1);
        for (String item : items) {
            String time = Proofs.after(place.prefix(), item);
            if (time != null && times.size() < Proofs.MOST && !times.contains(time)) {
                times.add(time);
            }
        }
        return times;
    }

    private List<byte[]> signaturesIn(List<String> items) {
        List<byte[]> signatures = new ArrayList<>(1);
        for (String item : items) {
            String text = Proofs.after(scheme.prefix(), item);
            byte[] signature =
                    text == null || text.isEmpty() ? null : scheme.encoding().decode(plain(text));
            // One HMAC is compared with all of them.
            if (signature != null && (scheme.algorithm().isHmac() || signatures.size() < Proofs.MOST)) {
                signatures.add(signature);
            }
        }
        return signatures;
    }

    /** Takes the alphabet for URLs as well, and drops the comma before a line of another kind. */
    private static String plain(String signature) {
        int comma = signature.indexOf(',');
        return (comma < 0 ? signature : signature.substring(0, comma))
                .replace('-', '+')
                .replace('_', '/');
    }

    private Verification check(RequestValues request, List<Key> keys, List<byte[]> signed, List<byte[]> offered) {
        if (offered.isEmpty()) {
            return Verification.MALFORMED;
        }
        // This comes first, so that a request for somebody else causes no fetch.
        if (!request.meets(scheme.require())) {
            return Verification.CLAIM_MISMATCH;
        }
        if (scheme.certificate() != null) {
            return checkCertified(scheme.certificate(), request, signed, offered);
        }
        return scheme.algorithm().isHmac() ? checkHmac(keys, signed, offered) : checkPublic(keys, signed, offered);
    }

    private Verification checkHmac(List<Key> keys, List<byte[]> signed, List<byte[]> offered) {
        Verification verdict = keys.isEmpty() ? Verification.MISMATCH : Verification.MALFORMED;
        for (Key key : keys) {
            Mac mac = Hmacs.keyed(macs.get(), key);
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

    private Verification checkCertified(Link link, RequestValues request, List<byte[]> signed, List<byte[]> offered) {
        URI url = link.allowed(request.text(link.url()));
        if (url == null) {
            return Verification.FOREIGN_KEY;
        }
        Fetcher.Found<X509Certificate> found = fetcher.certificate(url);
        X509Certificate certificate = found.value();
        if (certificate == null) {
            return found.isSettled() ? Verification.FOREIGN_KEY : Verification.KEY_UNAVAILABLE;
        }
        Instant arrival = Instant.ofEpochMilli(request.delivery().receivedAt());
        boolean isValid = !arrival.isBefore(certificate.getNotBefore().toInstant())
                && !arrival.isAfter(certificate.getNotAfter().toInstant());
        return isValid ? checkPublic(List.of(certificate.getPublicKey()), signed, offered) : Verification.FOREIGN_KEY;
    }

    private Verification checkPublic(List<Key> keys, List<byte[]> signed, List<byte[]> offered) {
        Verification verdict = Verification.MALFORMED;
        for (Key key : keys) {
            for (byte[] signature : offered) {
                verdict = verdict.orBetter(checkPublic(scheme.algorithm(), (PublicKey) key, signed, signature));
                if (verdict == Verification.VERIFIED) {
                    return verdict;
                }
            }
        }
        return verdict;
    }

    private static Verification checkPublic(Algorithm algorithm, PublicKey key, List<byte[]> signed, byte[] signature) {
        try {
            Signature check = Signature.getInstance(algorithm.javaName());
            check.initVerify(key);
            for (byte[] piece : signed) {
                check.update(piece);
            }
            return check.verify(signature) ? Verification.VERIFIED : Verification.MISMATCH;
        } catch (SignatureException | InvalidKeyException ofAnotherKind) {
            return Verification.MALFORMED;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("This Java runtime cannot check " + algorithm, e);
        }
    }

    private Verification checkTime(String timestamp, @Nullable Duration tolerance, Delivery delivery) {
        if (tolerance == null) {
            return Verification.VERIFIED;
        }
        Long signedAt = Times.parse(timestamp);
        if (signedAt == null) {
            return Verification.MALFORMED;
        }
        // In whole seconds, which is all that most senders state.
        long age = delivery.receivedAt() / 1000 - signedAt / 1000;
        return (requireNonNull(scheme.timestamp()).mayBeAhead() ? age : Math.abs(age)) > tolerance.toSeconds()
                ? Verification.STALE_TIMESTAMP
                : Verification.VERIFIED;
    }
}
