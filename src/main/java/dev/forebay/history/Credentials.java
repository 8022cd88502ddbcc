package dev.forebay.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Texts;
import dev.forebay.body.Form;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.sender.Algorithm;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.Encoding;
import dev.forebay.config.sender.Scheme;
import dev.forebay.webhook.RequestFilter;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.Hmacs;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps credentials out of history. A refused request may have its token anywhere, so whatever looks like one is left
 * out. Only its salted digest is kept, by which a replay can tell whether it was one of the source's secrets.
 */
public final class Credentials {
    private static final Pattern SECRET_LIKE = Pattern.compile(
            "(?i)token|secret|passw|credential|cookie|jwt|auth(oriz|ent|\\b)|(^|api|access|private|webhook)[-_]?key");
    /** Many such names are harmless, so they count only in a refused request, whose credential no source has named. */
    private static final Pattern SUSPECT = Pattern.compile("(?i)session|(?<!event-)key|^code$");

    private static final Pattern PUBLIC = Pattern.compile("(?i)signature|hmac|idempotency");
    private static final Pattern SCHEME = Pattern.compile("(?is)(basic|bearer|token) +(.*)");
    private static final int MOST_DIGESTS = 16;
    private static final int MOST_JUDGED = 1000;
    private static final int LONGEST_JUDGED = 100;
    private static final Map<String, Boolean> JUDGED = new ConcurrentHashMap<>();

    final Map<String, String> headers;
    final @Nullable String query;
    private final Set<String> offered = new LinkedHashSet<>();

    /** {@code tokenHeaders} are those in which any source takes its token. */
    Credentials(Delivery delivery, @Nullable SourceConfig source, Set<String> tokenHeaders) {
        Set<String> signatures = (source == null ? Stream.<Scheme>empty() : source.schemes())
                .filter(Scheme::isSignature)
                .flatMap(scheme -> scheme.headers().stream())
                .collect(Collectors.toSet());
        headers = RequestFilter.OF_PRODUCERS.headersOf(delivery.headers(), delivery.query());
        for (Map.Entry<String, String> header : delivery.headers()) {
            String name = header.getKey().toLowerCase(Locale.ROOT);
            if (signatures.contains(name) && !SCHEME.matcher(header.getValue()).matches()) {
                headers.putIfAbsent(name, String.join(", ", delivery.headers().getAll(name)));
            } else if (tokenHeaders.contains(name) || isSuspect(name)) {
                headers.remove(name);
                offerHeader(Texts.fromWire(header.getValue()).strip());
            }
        }
        query = without(delivery.query(), Credentials::isSuspect);
        Form.ofQuery(delivery.query()).fields().forEach((name, values) -> {
            if (isSuspect(name)) {
                offered.addAll(values);
                // Proxies repeat the URL in headers of their own naming.
                headers.values().removeIf(value -> value.contains(name + "="));
            }
        });
        List<@Nullable String> states = delivery.read().fields().get("value").items().stream()
                .map(item -> item.get("clientState").text())
                .distinct()
                .toList();
        if (states.size() == 1 && states.get(0) != null) {
            offered.add(states.get(0));
        }
    }

    /** Whether the request had offered one of the source's present secrets. */
    public static boolean wereOffered(SourceConfig source, UUID request, List<String> digests) {
        return source.authMethods().stream()
                .flatMap(Credentials::acceptedBy)
                .anyMatch(secret -> digests.contains(digestOf(request, secret)));
    }

    /** Gives a query without the parameters of such names, and otherwise as it was sent. */
    static @Nullable String without(@Nullable String query, Predicate<String> isDropped) {
        if (query == null) {
            return null;
        }
        return Stream.of(query.split("&", -1))
                .filter(pair -> {
                    String name = pair.split("=", 2)[0];
                    return !isDropped.test(Form.decodeOrKeep(name));
                })
                .collect(Collectors.joining("&"));
    }

    List<String> digests(UUID request) {
        return offered.stream()
                .limit(MOST_DIGESTS)
                .map(credential -> digestOf(request, credential))
                .toList();
    }

    private void offerHeader(String value) {
        offered.add(value);
        Matcher scheme = SCHEME.matcher(value);
        if (scheme.matches()) {
            byte[] pair = scheme.group(1).equalsIgnoreCase("basic") ? Encoding.BASE64.decode(scheme.group(2)) : null;
            offered.add(pair == null ? scheme.group(2) : new String(pair, UTF_8));
        }
    }

    private static Stream<String> acceptedBy(AuthMethod auth) {
        String prefix = auth.scheme() instanceof Scheme.Token token ? token.prefix() : "";
        return auth.scheme().isSignature()
                ? Stream.empty()
                : auth.secrets().stream().flatMap(secret -> Stream.of(secret.value(), prefix + secret.value()));
    }

    /** It is asked of each header of each event, so the answers for the first names are remembered. */
    static boolean isSecretLike(String name) {
        Boolean known = JUDGED.get(name);
        if (known != null) {
            return known;
        }
        boolean isSecret =
                SECRET_LIKE.matcher(name).find() && !PUBLIC.matcher(name).find();
        if (JUDGED.size() < MOST_JUDGED && name.length() < LONGEST_JUDGED) {
            JUDGED.put(name, isSecret);
        }
        return isSecret;
    }

    private static boolean isSuspect(String name) {
        return isSecretLike(name)
                || (SUSPECT.matcher(name).find() && !PUBLIC.matcher(name).find());
    }

    private static String digestOf(UUID request, String credential) {
        return HexFormat.of()
                .formatHex(Hmacs.of(Algorithm.SHA256, request.toString().getBytes(UTF_8), credential));
    }
}
