package dev.forebay.webhook.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Sha256;
import dev.forebay.base.Texts;
import dev.forebay.body.Form;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.sender.Algorithm;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.sender.Encoding;
import dev.forebay.config.yaml.Secret;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.Hmacs;
import dev.forebay.webhook.request.RequestValues;
import java.net.URLEncoder;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Twilio signs the URL and a form's fields. Any other body is tied to the URL by a hash in the query. */
public final class TwilioVerifier implements Verifier {
    public static final String BODY_HASH = "bodySHA256";

    private static final String SETTINGS = "x-twilio-webhooks-signature-settings";
    private static final Pattern SHA256_SETTING = Pattern.compile("(?i)algorithm *= *HMAC_SHA256");
    private static final Pattern ORIGIN = Pattern.compile("(?i)(https?://(?:\\[[^]/]*]|[^:/]*))(:[0-9]*)?");

    @Override
    public Verification verify(RequestValues request, AuthMethod auth) {
        Delivery delivery = request.delivery();
        List<String> lines = Proofs.offered(request, auth.scheme().carrier());
        if (lines.isEmpty()) {
            return Verification.HEADER_MISSING;
        }
        List<byte[]> offered = lines.stream()
                .map(Encoding.BASE64::decode)
                .filter(Objects::nonNull)
                .toList();
        String bodyHash = delivery.parameter(BODY_HASH);
        String fields = bodyHash != null ? "" : signedFields(delivery.body());
        if (offered.isEmpty() || fields == null) {
            return Verification.MALFORMED;
        }
        String settings = delivery.headers().get(SETTINGS);
        Algorithm algorithm =
                settings != null && SHA256_SETTING.matcher(settings).find() ? Algorithm.SHA256 : Algorithm.SHA1;
        for (String spelling : spellings(delivery, request.server())) {
            for (Secret secret : auth.secrets()) {
                byte[] expected = Hmacs.of(algorithm, secret.bytes(), Texts.fromWire(spelling) + fields);
                if (offered.stream().anyMatch(signature -> MessageDigest.isEqual(expected, signature))) {
                    boolean intact = bodyHash == null || bodyHash.equalsIgnoreCase(Sha256.hex(delivery.body()));
                    return intact ? Verification.VERIFIED : Verification.BODY_HASH_MISMATCH;
                }
            }
        }
        return Verification.MISMATCH;
    }

    /** Each name and value, sorted and without repeats. Null if the body is no form. */
    public static @Nullable String signedFields(byte[] body) {
        Form form = Form.ofBody(body);
        if (form == null) {
            return null;
        }
        StringBuilder text = new StringBuilder();
        new TreeMap<>(form.fields())
                .forEach((name, values) ->
                        new TreeSet<>(values).forEach(value -> text.append(name).append(value)));
        return text.toString();
    }

    /** Twilio's products differ in whether they sign the port, and in how they escape the query. */
    private static Set<String> spellings(Delivery delivery, ServerConfig server) {
        String base = delivery.urlWithoutQuery(server);
        List<String> bases = new ArrayList<>(List.of(base));
        Matcher origin = ORIGIN.matcher(base);
        if (origin.lookingAt()) {
            String usualPort = base.regionMatches(true, 0, "https", 0, 5) ? ":443" : ":80";
            bases.add(origin.group(1) + (origin.group(2) == null ? usualPort : "") + base.substring(origin.end()));
        }
        String query = delivery.query();
        List<String> queries =
                query == null ? List.of("") : List.of("?" + query, "?" + query.replace("'", "%27"), escapedAnew(query));
        Set<String> spellings = new LinkedHashSet<>();
        queries.forEach(tail -> bases.forEach(head -> spellings.add(head + tail)));
        return spellings;
    }

    /** Escapes the query as JavaScript's {@code encodeURIComponent} would. */
    private static String escapedAnew(String query) {
        StringJoiner pairs = new StringJoiner("&", "?", "");
        Form.ofQuery(query)
                .fields()
                .forEach((name, values) -> values.forEach(
                        value -> pairs.add(URLEncoder.encode(name, UTF_8) + "=" + URLEncoder.encode(value, UTF_8))));
        String escaped = pairs.toString().replace("+", "%20");
        for (String plain : List.of("!", "'", "(", ")", "~")) {
            escaped = escaped.replace(URLEncoder.encode(plain, UTF_8), plain);
        }
        // A query with too many fields to read must not pass for an empty one.
        return escaped.equals("?") ? "?" + query : escaped;
    }
}
