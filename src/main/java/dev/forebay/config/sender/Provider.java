package dev.forebay.config.sender;

import dev.forebay.config.sender.Template.Kind;
import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import dev.forebay.config.yaml.Units;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What is known of a sender, before a source's settings override it.
 *
 * @param schemes a request must pass one of them; none for a sender that anyone may pass for
 * @param maxBodySize the sender's own limit, or 0
 * @param cases the first that fits a request overrides the shape and the reply
 * @param window for how long the sender may repeat an event
 * @param emptyRefusals whether a refused signature must get no body
 * @param redact where the body has a credential, which history must not keep
 */
public record Provider(
        String title,
        List<Scheme> schemes,
        Set<String> methods,
        long maxBodySize,
        List<Handshake> handshakes,
        Shape shape,
        List<Case> cases,
        List<BatchLevel> batch,
        Duration window,
        SuccessReply reply,
        boolean emptyRefusals,
        List<String> redact) {
    private static final Duration USUAL_WINDOW = Duration.ofDays(3);
    private static final Set<String> POST = Set.of(Method.POST.label());

    /** One kind of request. */
    public record Case(Shape shape, SuccessReply reply) {}

    /** Reads a preset, or an entry under {@code providers}. */
    static Provider read(Setting document) {
        Function<String, Setting> at = Presets.settingsOf(document);
        Shape shape = Shape.read(List.of(), at, Shape.NONE);
        Shape.rejectIfConstant(at.apply("type"), shape.type());
        SuccessReply reply = SuccessReply.read(at.apply("reply"), SuccessReply.empty(200));
        List<Case> cases = at.apply("cases").items().stream()
                .map(one -> new Case(
                        Shape.read(Condition.readAll(one.get("when")), one::get, shape),
                        SuccessReply.read(one.get("reply"), reply)))
                .toList();
        Provider provider = new Provider(
                at.apply("title").text(""),
                Schemes.readAll(at.apply("verify")),
                Method.readAll(at.apply("methods"), POST),
                at.apply("maxBodySize").size(0, 256 * Units.MB),
                at.apply("handshakes").items().stream().map(Handshake::read).toList(),
                shape,
                cases,
                BatchLevel.readAll(at.apply("batch"), shape),
                readWindow(at.apply("window"), USUAL_WINDOW),
                reply,
                at.apply("emptyRefusals").flag(false),
                at.apply("redact").items().stream().map(Setting::requiredText).toList());
        if (provider.batch.isEmpty() && provider.schemes.stream().anyMatch(Scheme::each)) {
            at.apply("batch").reject("is required, since each event has its own proof");
        }
        return provider;
    }

    /** For a sender of which nothing is known but how it is authenticated. */
    static Provider generic(List<Scheme> schemes) {
        return new Provider(
                "",
                schemes,
                POST,
                0,
                List.of(Handshake.head()),
                Shape.NONE,
                List.of(),
                List.of(),
                USUAL_WINDOW,
                SuccessReply.empty(200),
                false,
                List.of());
    }

    static Duration readWindow(Setting at, Duration fallback) {
        return at.duration(fallback, Duration.ofSeconds(1), Duration.ofDays(365));
    }

    /** Reads what its templates ask of a source. One that only handshakes use may be left out. */
    public Map<String, List<Secret>> readSettings(Setting source) {
        List<String> signed = schemes.stream()
                .flatMap(scheme -> scheme instanceof Scheme.Signature signature
                        ? signature.signed().namesOf(Kind.SETTING).stream()
                        : Stream.empty())
                .toList();
        List<String> required = Stream.concat(
                        signed.stream(), schemes.stream().flatMap(scheme -> Condition.settingsIn(scheme.require())))
                .toList();
        Stream<String> optional = handshakes.stream()
                .flatMap(one -> Stream.of(one.when(), one.require()))
                .flatMap(Condition::settingsIn);
        Map<String, List<Secret>> settings = new HashMap<>();
        Stream.concat(required.stream(), optional).distinct().forEach(name -> {
            Setting at = source.get(name);
            List<Secret> values = at.isList()
                    ? at.secrets()
                    : Stream.ofNullable(at.optionalSecret()).toList();
            if (required.contains(name) && values.isEmpty()) {
                at.reject("is required");
            } else if (signed.contains(name) && values.size() > 1) {
                at.reject("must be a single value; give each its own source");
            }
            settings.put(name, values);
        });
        return Map.copyOf(settings);
    }

    /** Where the body has a credential: those that it names, and its tokens. */
    public List<String> secretFields() {
        Stream<String> tokens = schemes.stream()
                .filter(Scheme.Token.class::isInstance)
                .filter(token -> token.carrier().isField())
                .flatMap(token -> token.carrier().choices().stream()
                        .map(field -> (token.each() ? "" : ".")
                                + String.join(".", field.parts().get(0).names())));
        return Stream.concat(redact.stream(), tokens).distinct().toList();
    }

    /** Whether the sender tells its secret only once a source answers. */
    public boolean handsOverSecret() {
        return handshakes.stream().anyMatch(handshake -> !handshake.show().isNone());
    }

    public boolean fetches() {
        return schemes.stream().anyMatch(Scheme::fetchesKeys)
                || handshakes.stream().anyMatch(handshake -> handshake.visit() != null);
    }

    /** Whether any of its events has this attribute. */
    public boolean states(Function<Shape, Value> attribute) {
        return Stream.of(
                        Stream.of(shape),
                        cases.stream().map(Case::shape),
                        batch.stream().flatMap(BatchLevel::shapes))
                .flatMap(shapes -> shapes)
                .anyMatch(any -> !attribute.apply(any).isNone());
    }
}
