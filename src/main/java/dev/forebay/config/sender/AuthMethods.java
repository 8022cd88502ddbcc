package dev.forebay.config.sender;

import dev.forebay.base.Labelled;
import dev.forebay.config.sender.SignatureScheme.Algorithm;
import dev.forebay.config.sender.SignatureScheme.Encoding;
import dev.forebay.config.sender.SignatureScheme.Timestamp;
import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import java.security.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/** Reads the settings of a source that say how its sender is authenticated. */
final class AuthMethods {
    private static final Duration USUAL_TOLERANCE = Duration.ofMinutes(5);

    private enum Hash implements Labelled {
        SHA1,
        SHA256,
        SHA512
    }

    private AuthMethods() {}

    static List<AuthMethod> signed(Setting source, SignatureScheme scheme, @Nullable Duration tolerance) {
        List<Key> keys = keys(source, secret -> true, secret -> SigningKeys.of(secret, scheme.algorithm()));
        return List.of(new AuthMethod.Signature(
                scheme, keys, scheme.timestamp() == null ? null : tolerance(source, tolerance)));
    }

    static List<AuthMethod> standardWebhooks(Setting source) {
        return standardWebhooks(source, secret -> true);
    }

    /** A signing token is told from a plain one by its prefix. */
    static List<AuthMethod> gitlab(Setting source) {
        List<AuthMethod> authMethods = new ArrayList<>(
                standardWebhooks(source, secret -> secret.value().startsWith(SigningKeys.SHARED_PREFIX)));
        authMethods.add(new AuthMethod.Token("x-gitlab-token", "", secrets(source)));
        return List.copyOf(authMethods);
    }

    static List<AuthMethod> hmac(Setting source) {
        Timestamp timestamp = timestamp(source);
        String separator = source.get("separator").text("");
        if (timestamp != null && timestamp.headers().isEmpty() && separator.isEmpty()) {
            separator = ",";
        }
        SignatureScheme scheme = new SignatureScheme(
                List.of(headerName(source.get("header"), "x-signature")),
                separator.equals("space") ? " " : separator,
                source.get("prefix").textOrEmpty(),
                Algorithm.valueOf(
                        source.get("algorithm").choice(Hash.class, Hash.SHA256).name()),
                source.get("encoding").choice(Encoding.class, Encoding.HEX),
                signedText(source.get("signed"), timestamp != null),
                timestamp);
        return signed(source, scheme, USUAL_TOLERANCE);
    }

    static List<AuthMethod> token(Setting source) {
        String header = headerName(source.get("header"), "authorization");
        Setting given = source.get("prefix");
        boolean authorization = header.equals("authorization");
        String prefix = given.isPresent() || !authorization ? given.textOrEmpty() : "Bearer";
        // Settings are trimmed, so the space after a scheme such as Bearer is put back.
        return List.of(new AuthMethod.Token(
                header, prefix.matches("[A-Za-z]+") && authorization ? prefix + " " : prefix, secrets(source)));
    }

    static List<AuthMethod> basic(Setting source) {
        for (Setting item : source.get("secrets").items()) {
            if (!item.requiredText().contains(":")) {
                item.reject("must be user:password");
            }
        }
        return List.of(new AuthMethod.Basic(secrets(source)));
    }

    static List<Secret> secrets(Setting source) {
        return source.get("secrets").secrets();
    }

    private static List<AuthMethod> standardWebhooks(Setting source, Predicate<Secret> isKey) {
        List<Key> keys = keys(source, isKey, SigningKeys::ofStandardWebhooks);
        List<AuthMethod> authMethods = new ArrayList<>();
        for (Algorithm algorithm : List.of(Algorithm.SHA256, Algorithm.ED25519)) {
            List<Key> fitting = keys.stream()
                    .filter(key -> (key instanceof SecretKey) == algorithm.isHmac())
                    .toList();
            SignatureScheme scheme = SignatureScheme.in(
                            Encoding.BASE64, algorithm.isHmac() ? "v1," : "v1a,", "webhook-signature", "svix-signature")
                    .separatedBy(" ")
                    .using(algorithm)
                    .over(
                            "{header:webhook-id|svix-id}.{timestamp}.{body}",
                            Timestamp.inHeader("webhook-timestamp", "svix-timestamp"));
            if (!fitting.isEmpty()) {
                authMethods.add(new AuthMethod.Signature(scheme, fitting, tolerance(source, USUAL_TOLERANCE)));
            }
        }
        return List.copyOf(authMethods);
    }

    private static List<Key> keys(Setting source, Predicate<Secret> isKey, Function<Secret, Key> reader) {
        List<Secret> secrets = secrets(source);
        List<Key> keys = new ArrayList<>();
        for (int index = 0; index < secrets.size(); index++) {
            try {
                if (isKey.test(secrets.get(index))) {
                    keys.add(reader.apply(secrets.get(index)));
                }
            } catch (IllegalArgumentException unusable) {
                source.get("secrets").items().get(index).reject(String.valueOf(unusable.getMessage()));
            }
        }
        return List.copyOf(keys);
    }

    private static @Nullable Duration tolerance(Setting source, @Nullable Duration fallback) {
        Setting at = source.get("tolerance");
        if (!at.isPresent()) {
            return fallback;
        }
        return at.isOff() ? null : at.duration(USUAL_TOLERANCE, Duration.ofSeconds(1), Duration.ofDays(30));
    }

    private static @Nullable Timestamp timestamp(Setting source) {
        Setting at = source.get("timestamp");
        if (!at.isPresent()) {
            return null;
        }
        Setting header = at.get("header");
        Setting prefix = at.get("prefix");
        if (header.isPresent() == prefix.isPresent()) {
            at.reject("must have either `header` or `prefix`");
        }
        return header.isPresent()
                ? Timestamp.inHeader(headerName(header, "x-timestamp"))
                : Timestamp.inItem(prefix.text("t="));
    }

    private static SignedText signedText(Setting at, boolean hasTimestamp) {
        String fallback = hasTimestamp ? "{timestamp}.{body}" : "{body}";
        try {
            SignedText signed = SignedText.parse(at.text(fallback));
            if (!signed.has(SignedText.Kind.BODY)) {
                at.reject("must contain {body}, or anyone could change the body");
            } else if (signed.has(SignedText.Kind.TIMESTAMP) != hasTimestamp) {
                at.reject(
                        hasTimestamp
                                ? "must contain {timestamp}, or anyone could change the time"
                                : "has {timestamp}, so the source needs `timestamp`");
            }
            return signed;
        } catch (IllegalArgumentException unknownPlaceholder) {
            at.reject(String.valueOf(unknownPlaceholder.getMessage()));
            return SignedText.parse(fallback);
        }
    }

    private static String headerName(Setting at, String fallback) {
        String name = at.text(fallback).toLowerCase(Locale.ROOT);
        if (!name.matches("[a-z0-9_.-]+")) {
            at.reject("must be a header's name, such as X-Signature");
        }
        return name;
    }
}
