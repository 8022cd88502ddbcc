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
    /** Is told of each secret that is not in the form that its sender has. */
    public interface Flaws {
        Flaws IGNORED = (index, flaw) -> {};

        /** The flaw quotes nothing of the secret. */
        void note(int index, String flaw);
    }

    /** A request must pass one of them. With tenants, they have no secrets. */
    public static List<AuthMethod> readAll(Setting source, Provider provider, boolean hasTenants) {
        boolean needsSecrets = !hasTenants && provider.schemes().stream().anyMatch(scheme -> !scheme.fetchesKeys());
        boolean isPending = provider.handsOverSecret() && !source.get("secrets").isPresent();
        List<Secret> secrets =
                needsSecrets && !isPending ? source.get("secrets").secrets() : List.of();
        List<AuthMethod> blank = provider.schemes().stream()
                .map(scheme -> new AuthMethod(scheme, List.of(), List.of(), toleranceOf(scheme, source)))
                .toList();
        return withSecrets(
                blank,
                secrets,
                (index, flaw) -> source.get("secrets").items().get(index).reject(flaw));
    }

    /** Shares the secrets out among the methods. One that none of them is for is left out. */
    public static List<AuthMethod> withSecrets(List<AuthMethod> blank, List<Secret> secrets, Flaws flaws) {
        List<AuthMethod> methods = new ArrayList<>(blank.size());
        for (AuthMethod method : blank) {
            Scheme scheme = method.scheme;
            List<Secret> own = new ArrayList<>(secrets.size());
            List<Key> keys = new ArrayList<>(secrets.size());
            for (int index = 0; index < secrets.size() && !scheme.fetchesKeys(); index++) {
                Secret secret = secrets.get(index);
                if (isFor(scheme, secret, blank)) {
                    own.add(secret);
                    try {
                        keys.addAll(keysOf(scheme, secret));
                    } catch (IllegalArgumentException unusable) {
                        flaws.note(index, String.valueOf(unusable.getMessage()));
                    }
                }
            }
            // Without any method, a source would be open to all.
            if (!own.isEmpty() || scheme.fetchesKeys() || secrets.isEmpty()) {
                methods.add(new AuthMethod(scheme, List.copyOf(own), List.copyOf(keys), method.tolerance));
            }
        }
        return List.copyOf(methods);
    }

    @Override
    public String toString() {
        return "AuthMethod[" + scheme + "]";
    }

    private static @Nullable Duration toleranceOf(Scheme scheme, Setting source) {
        return scheme instanceof Scheme.Signature signature && signature.timestamp() != null
                ? Schemes.tolerance(
                        source.get("tolerance"), signature.timestamp().tolerance())
                : null;
    }

    /** A secret is for each scheme whose form it has. If there is none, it is for the first that takes secrets. */
    private static boolean isFor(Scheme scheme, Secret secret, List<AuthMethod> all) {
        if (hasFormFor(scheme, secret)) {
            return true;
        }
        List<Scheme> taking = all.stream()
                .map(AuthMethod::scheme)
                .filter(any -> !any.fetchesKeys())
                .toList();
        return scheme.equals(taking.get(0)) && taking.stream().noneMatch(other -> hasFormFor(other, secret));
    }

    private static boolean hasFormFor(Scheme scheme, Secret secret) {
        if (scheme instanceof Scheme.Signature signature) {
            return signature.key().prefixes().isEmpty()
                    || !signature.key().prefixOf(secret).isEmpty();
        }
        return !(scheme instanceof Scheme.Basic) || secret.value().contains(":");
    }

    private static List<Key> keysOf(Scheme scheme, Secret secret) {
        if (scheme instanceof Scheme.Signature signature) {
            return signature.key().keysOf(secret, signature.algorithm());
        }
        if (!hasFormFor(scheme, secret)) {
            throw new IllegalArgumentException("must be user:password");
        }
        return scheme instanceof Scheme.Jwt ? KeyFormat.TEXT.keysOf(secret, Algorithm.SHA256) : List.of();
    }
}
