package dev.forebay.webhook.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.base.Sha256;
import dev.forebay.base.Texts;
import dev.forebay.body.Body;
import dev.forebay.body.Form;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.sender.Condition;
import dev.forebay.config.sender.Template;
import dev.forebay.config.sender.Template.Kind;
import dev.forebay.config.sender.Template.Part;
import dev.forebay.config.sender.Value;
import dev.forebay.config.yaml.Glob;
import dev.forebay.config.yaml.Rate;
import dev.forebay.config.yaml.Secret;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Looks up what a provider's templates name, in one request or in one event of its batch. For one thread. */
public final class RequestValues {
    /** HubSpot signs a URL with these characters unescaped. */
    private static final Pattern RESERVED = Pattern.compile("(?i)%(3A|2F|3F|40|21|24|27|28|29|2A|2C|3B)");

    private static final int LONGEST_OUTER = 256;

    private final SourceConfig source;
    private final ServerConfig server;
    private final Delivery delivery;
    private final @Nullable RequestValues outer;
    private @Nullable Map<List<String>, Optional<String>> forItems;
    private boolean isUnverified;
    private @Nullable String wholeHash;
    private @Nullable Body body;
    private @Nullable JsonSpan fields;
    private Function<Part, @Nullable String> supplied = part -> null;

    /** The body is read only once something asks for it. */
    public RequestValues(SourceConfig source, ServerConfig server, Delivery delivery) {
        this(source, server, delivery, null, null);
    }

    private RequestValues(
            SourceConfig source,
            ServerConfig server,
            Delivery delivery,
            @Nullable RequestValues outer,
            @Nullable JsonSpan fields) {
        this.source = source;
        this.server = server;
        this.delivery = delivery;
        this.outer = outer;
        this.fields = fields;
    }

    /** For an item of a batch, around which these values lie. */
    public RequestValues within(JsonSpan item) {
        return new RequestValues(source, server, delivery, this, item);
    }

    /** For the same request, with other fields in place of its body's. */
    public RequestValues withFields(JsonSpan other) {
        return new RequestValues(source, server, delivery, null, other);
    }

    /** Takes what only the caller knows: the signed time, and what is computed with a key. Gives these values. */
    public RequestValues supplying(Function<Part, @Nullable String> values) {
        supplied = values;
        return this;
    }

    /** Anyone can have the request read, so a large form is not. Gives these values. */
    public RequestValues unverified() {
        isUnverified = true;
        return this;
    }

    public Delivery delivery() {
        return delivery;
    }

    public ServerConfig server() {
        return server;
    }

    public Body body() {
        if (body == null) {
            boolean isTooCostly = isUnverified
                    && delivery.body().length > Body.MAX_DECODED
                    && delivery.contentType().isForm();
            body = isTooCostly ? Body.of(null) : delivery.read();
        }
        return body;
    }

    public JsonSpan fields() {
        if (fields == null) {
            fields = body().fields();
        }
        return fields;
    }

    /** That of the first choice that is neither absent nor empty. */
    public @Nullable String text(Value value) {
        return first(value, false);
    }

    /** As {@link #text}, but a header keeps a character for each of its bytes. */
    public @Nullable String textAsSent(Value value) {
        return first(value, true);
    }

    /** Null if a value is absent. */
    public @Nullable String text(Template template) {
        return join(template.parts(), false);
    }

    /** The bytes that a signature covers, in pieces, so that the body is not copied. Null if a value is absent. */
    public @Nullable List<byte[]> bytes(Template template) {
        List<byte[]> pieces = new ArrayList<>(template.parts().size());
        for (Part part : template.parts()) {
            if (part.kind() == Kind.BODY) {
                pieces.add(delivery.body());
                continue;
            }
            String text = find(part, true);
            if (text == null) {
                return null;
            }
            pieces.add(text.getBytes(part.kind() == Kind.HEADER || part.kind() == Kind.URL ? ISO_8859_1 : UTF_8));
        }
        return pieces;
    }

    /** The first of them that the request does not meet, or null. */
    public @Nullable Condition unmet(List<Condition> conditions) {
        for (Condition condition : conditions) {
            String actual = text(condition.actual().choices().get(0));
            boolean isMet = actual == null
                    ? condition.expected().isNone()
                    : condition.expected().choices().stream().anyMatch(expected -> matches(expected, actual));
            if (!isMet) {
                return condition;
            }
        }
        return null;
    }

    public boolean meets(List<Condition> conditions) {
        return unmet(conditions) == null;
    }

    private boolean matches(Template expected, String actual) {
        Part setting = expected.sole(Kind.SETTING);
        if (setting != null) {
            return settingOf(setting).stream().anyMatch(secret -> secret.matches(actual));
        }
        Part pattern = expected.sole(Kind.TEXT);
        return pattern != null ? Glob.matches(pattern.name(), actual) : actual.equals(text(expected));
    }

    private @Nullable String first(Value value, boolean asSent) {
        for (Template choice : value.choices()) {
            String text = join(choice.parts(), asSent);
            if (text != null && !text.isEmpty()) {
                return text;
            }
        }
        return null;
    }

    private @Nullable String join(List<Part> parts, boolean asSent) {
        if (parts.size() == 1) {
            return find(parts.get(0), asSent);
        }
        StringBuilder joined = new StringBuilder();
        for (Part part : parts) {
            String text = find(part, asSent);
            if (text == null) {
                return null;
            }
            joined.append(text);
        }
        return joined.toString();
    }

    private @Nullable String find(Part part, boolean asSent) {
        return switch (part.kind()) {
            case TEXT -> part.name();
            case FIELD -> fieldAt(part.names()).text();
            case OPTIONAL -> Objects.requireNonNullElse(inner(part), "");
            case BODY -> new String(delivery.body(), UTF_8);
            case URL -> decoded(delivery.url(server), asSent);
            case UNESCAPED_URL ->
                Texts.fromWire(RESERVED.matcher(delivery.url(server))
                        .replaceAll(escape -> Matcher.quoteReplacement(Form.decodeOrKeep(escape.group()))));
            case METHOD -> delivery.method();
            case MEDIA_TYPE -> delivery.contentType().mediaType();
            case SOURCE -> source.name();
            case RATE_PER_MINUTE -> perMinute(source.rateLimit());
            case CRC32 -> crc32();
            case HEADER -> decoded(delivery.header(part.names()), asSent);
            case QUERY -> delivery.parameter(part.name());
            case SETTING ->
                settingOf(part).stream().findFirst().map(Secret::value).orElse(null);
            case ATTRIBUTE -> attribute(part.name());
            case OBJECT_NAME -> firstObjectIn(fields(), part.names());
            case HASH -> part.names().isEmpty() ? wholeHash() : hash(part.names());
            case OUTER -> outer == null ? null : outer.forItems(part.names());
            case COUNT -> count(fieldAt(part.names()));
            case LOWER -> {
                String text = inner(part);
                yield text == null ? null : text.toLowerCase(Locale.ROOT);
            }
            case JSON -> Json.MAPPER.valueToTree(inner(part)).toString();
            case TIMESTAMP, HMAC, CHALLENGE_RESPONSE -> supplied.apply(part);
        };
    }

    /** What a placeholder applies to. */
    public @Nullable String inner(Part part) {
        return join(part.inner(), false);
    }

    private List<Secret> settingOf(Part part) {
        return source.settings().getOrDefault(part.name(), List.of());
    }

    private JsonSpan fieldAt(List<String> path) {
        JsonSpan at = fields();
        for (String step : path) {
            at = at.member(
                    step.equals(Template.ANY_OBJECT)
                            ? Objects.requireNonNullElse(firstObjectIn(at, List.of()), "")
                            : step);
        }
        return at;
    }

    /** Each of thousands of items may ask, so a field is read once, and a long one stands as its hash. */
    private @Nullable String forItems(List<String> path) {
        if (forItems == null) {
            forItems = new HashMap<>();
        }
        return forItems.computeIfAbsent(
                        path,
                        first -> Optional.ofNullable(fieldAt(path).text())
                                .map(text -> text.length() > LONGEST_OUTER ? Sha256.hex(text.getBytes(UTF_8)) : text)
                                .or(() -> Optional.ofNullable(outer).map(further -> further.forItems(path))))
                .orElse(null);
    }

    /** The content type puts a CloudEvent's attributes in its body or in headers. */
    private @Nullable String attribute(String name) {
        if (delivery.contentType().mediaType().startsWith("application/cloudevents")) {
            return fields().get(name).text();
        }
        String header = delivery.headers().get("ce-" + name);
        return header == null ? null : Objects.requireNonNullElse(Form.decode(header.replace("+", "%2B")), header);
    }

    /** An id, its key and its scope may each ask. */
    private String wholeHash() {
        if (wholeHash == null) {
            wholeHash = hash(List.of());
        }
        return wholeHash;
    }

    private String hash(List<String> without) {
        if (!without.isEmpty() && !fields().fields().isEmpty()) {
            return Sha256.hex(fields().pruned(Map.of(), Set.copyOf(without)));
        }
        if (outer != null && !fields().isAbsent()) {
            return Sha256.hex(fields().bytes());
        }
        return Sha256.hex(
                delivery.isQueryAlone()
                        ? Delivery.withoutCredentials(delivery.query()).toJson()
                        : delivery.body());
    }

    private String crc32() {
        CRC32 checksum = new CRC32();
        checksum.update(delivery.body());
        return Long.toString(checksum.getValue());
    }

    private static @Nullable String decoded(@Nullable String text, boolean asSent) {
        return text == null || asSent ? text : Texts.fromWire(text);
    }

    private static @Nullable String count(JsonSpan value) {
        boolean isCountable = (value.isArray() || value.isObject()) && !value.isTooWide();
        return isCountable
                ? Integer.toString(value.items().size() + value.fields().size())
                : null;
    }

    private static @Nullable String perMinute(@Nullable Rate limit) {
        return limit == null
                ? null
                : Long.toString(
                        Math.max(1, limit.max() * 60_000 / limit.duration().toMillis()));
    }

    private static @Nullable String firstObjectIn(JsonSpan object, List<String> without) {
        return object.fields().entrySet().stream()
                .filter(field -> field.getValue().isObject() && !without.contains(field.getKey()))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(null);
    }
}
