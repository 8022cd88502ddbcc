package dev.forebay.config.sender;

import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import java.security.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A scheme with one source's secrets.
 *
 * @param keys made of the secrets, for a signature
 * @param tolerance null if no time is checked
 */
public record AuthMethod(
        Scheme scheme,
        List<Secret> secrets,
        List<Key> keys,
        @Nullable Duration tolerance) {
    /** A request must pass one of them. A scheme that none of the secrets is for is left out. */
    public static List<AuthMethod> readAll(Setting source, Provider provider) {
        List<Scheme> schemes = provider.schemes();
        boolean needsSecrets = schemes.stream().anyMatch(scheme -> !scheme.fetchesKeys());
        // Such a sender tells its secret only once the source answers.
        boolean isPending = provider.handshakes().stream()
                        .anyMatch(handshake -> !handshake.show().isNone())
                && !source.get("secrets").isPresent();
        List<Secret> secrets =
                needsSecrets && !isPending ? source.get("secrets").secrets() : List.of();
        List<AuthMethod> methods = new ArrayList<>();
        for (Scheme scheme : schemes) {
            List<Secret> own = new ArrayList<>();
            List<Key> keys = new ArrayList<>();
            for (int index = 0; index < secrets.size() && !scheme.fetchesKeys(); index++) {
                if (isFor(scheme, secrets.get(index), schemes)) {
                    own.add(secrets.get(index));
                    keys.addAll(keysOf(
                            scheme,
                            secrets.get(index),
                            source.get("secrets").items().get(index)));
                }
            }
            Duration tolerance = scheme instanceof Scheme.Signature signature && signature.timestamp() != null
                    ? Schemes.tolerance(
                            source.get("tolerance"), signature.timestamp().tolerance())
                    : null;
            // Without any method, a source would be open to all.
            if (!own.isEmpty() || scheme.fetchesKeys() || secrets.isEmpty()) {
                methods.add(new AuthMethod(scheme, List.copyOf(own), List.copyOf(keys), tolerance));
            }
        }
        return List.copyOf(methods);
    }

    @Override
    public String toString() {
        return "AuthMethod[" + scheme + "]";
    }

    /** A secret is for each scheme whose form it has. If there is none, it is for the first that takes secrets. */
    private static boolean isFor(Scheme scheme, Secret secret, List<Scheme> all) {
        List<Scheme> taking = all.stream().filter(any -> !any.fetchesKeys()).toList();
        return hasFormFor(scheme, secret)
                || (scheme.equals(taking.get(0)) && taking.stream().noneMatch(other -> hasFormFor(other, secret)));
    }

    private static boolean hasFormFor(Scheme scheme, Secret secret) {
        if (scheme instanceof Scheme.Signature signature) {
            return signature.key().prefixes().isEmpty()
                    || !signature.key().prefixOf(secret).isEmpty();
        }
        return !(scheme instanceof Scheme.Basic) || secret.value().contains(":");
    }

    private static List<Key> keysOf(Scheme scheme, Secret secret, Setting at) {
        try {
            if (scheme instanceof Scheme.Signature signature) {
                return signature.key().keysOf(secret, signature.algorithm());
            }
            if (!hasFormFor(scheme, secret)) {
                at.reject("must be user:password");
            }
            return scheme instanceof Scheme.Jwt ? KeyFormat.TEXT.keysOf(secret, Algorithm.SHA256) : List.of();
        } catch (IllegalArgumentException unusable) {
            at.reject(String.valueOf(unusable.getMessage()));
            return List.of();
        }
    }
}
