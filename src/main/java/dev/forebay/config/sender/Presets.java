package dev.forebay.config.sender;

import static dev.forebay.config.sender.Field.ANY_OBJECT;
import static dev.forebay.config.sender.Field.body;
import static dev.forebay.config.sender.Field.firstOf;
import static dev.forebay.config.sender.Field.header;
import static dev.forebay.config.sender.SignatureScheme.Encoding.BASE64;
import static dev.forebay.config.sender.SignatureScheme.Encoding.HEX;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.forebay.config.sender.SignatureScheme.Algorithm;
import dev.forebay.config.sender.SignatureScheme.Timestamp;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How each sender signs its requests, and where it puts an event's type, time and id. */
public final class Presets {
    private static final SignatureScheme HUB = SignatureScheme.in(HEX, "sha256=", "x-hub-signature-256");
    private static final SignatureScheme STRIPE = SignatureScheme.in(HEX, "v1=", "stripe-signature")
            .separatedBy(",")
            .over("{timestamp}.{body}", Timestamp.inItem("t=").orAhead());
    private static final SignatureScheme SHOPIFY =
            SignatureScheme.in(BASE64, "", "x-shopify-hmac-sha256", "shopify-hmac-sha256");
    private static final SignatureScheme SLACK = SignatureScheme.in(HEX, "v0=", "x-slack-signature")
            .over(
                    "v0:{timestamp}:{body}",
                    Timestamp.inHeader("x-slack-request-timestamp").orAhead());
    private static final SignatureScheme SENDGRID = SignatureScheme.in(
                    BASE64, "", "x-twilio-email-event-webhook-signature")
            .using(Algorithm.ECDSA)
            .over("{timestamp}{body}", Timestamp.inHeader("x-twilio-email-event-webhook-timestamp"));
    private static final SignatureScheme DISCORD = SignatureScheme.in(HEX, "", "x-signature-ed25519")
            .using(Algorithm.ED25519)
            .over("{timestamp}{body}", Timestamp.inHeader("x-signature-timestamp"));
    private static final SignatureScheme PADDLE = SignatureScheme.in(HEX, "h1=", "paddle-signature")
            .separatedBy(";")
            .over("{timestamp}:{body}", Timestamp.inItem("ts=").orAhead());
    private static final SignatureScheme ZOOM = SignatureScheme.in(HEX, "v0=", "x-zm-signature")
            .over("v0:{timestamp}:{body}", Timestamp.inHeader("x-zm-request-timestamp"));

    private static final Map<String, String> DISCORD_INTERACTIONS = Map.of(
            "2", "application_command",
            "3", "message_component",
            "4", "application_command_autocomplete",
            "5", "modal_submit");

    private static final Field[] META_SCOPE = {body("status"), body("recipient_id"), body("recipient_participant_id")};

    private Presets() {}

    /** Those of all senders, for a request whose sender is unknown. */
    public static List<String> secretFields() {
        return Stream.of(Provider.values())
                .flatMap(provider -> of(provider).secretFields.stream())
                .toList();
    }

    public static Preset of(Provider provider) {
        return switch (provider) {
            case GITHUB ->
                Preset.signed(HUB, null).type(header("x-github-event")).id(header("x-github-delivery"), ofDays(3));
            case GITLAB ->
                new Preset(AuthMethods::gitlab)
                        .type(header("x-gitlab-event"))
                        .id(header("webhook-id", "idempotency-key"), ofDays(1));
            case STRIPE ->
                Preset.signed(STRIPE, ofMinutes(5))
                        .type(body("type"))
                        .time(body("created"))
                        .id(body("id"), ofDays(4));
            case SHOPIFY ->
                Preset.signed(SHOPIFY, null)
                        .type(header("x-shopify-topic", "shopify-topic"))
                        .time(header("x-shopify-triggered-at", "shopify-triggered-at"))
                        .id(header("x-shopify-webhook-id", "shopify-webhook-id"), ofDays(1));
            case SLACK ->
                Preset.signed(SLACK, ofMinutes(5))
                        .type(firstOf(body("event", "type"), body("command"), body("type")))
                        .time(body("event_time"))
                        .id(firstOf(body("event_id"), body("trigger_id")), ofDays(2))
                        .secretIn(".token");
            case TWILIO ->
                Preset.secret(AuthMethod.Twilio::new)
                        .type(body("EventType"))
                        .id(header("i-twilio-idempotency-token"), ofDays(1))
                        .reply(new SuccessReply(200, "text/xml", "<Response/>"));
            case META ->
                Preset.signed(HUB, null).batches().time(body("timestamp")).id(body("id"), ofDays(8), META_SCOPE);
            case STANDARD_WEBHOOKS ->
                new Preset(AuthMethods::standardWebhooks)
                        .type(body("type"))
                        .time(body("timestamp"))
                        .id(header("webhook-id", "svix-id"), ofDays(4));
            case SENDGRID ->
                Preset.signed(SENDGRID, null)
                        .batches()
                        .type(body("event"))
                        .time(body("timestamp"))
                        .id(body("sg_event_id"), ofDays(2));
            case DISCORD ->
                Preset.signed(DISCORD, null)
                        .type(firstOf(body("event", "type"), new Field.Coded(body("type"), DISCORD_INTERACTIONS)))
                        .time(body("event", "timestamp"))
                        .id(body("id"), ofHours(1));
            case TELEGRAM ->
                Preset.secret(secrets -> new AuthMethod.Token("x-telegram-bot-api-secret-token", "", secrets))
                        .type(new Field.ObjectName())
                        .time(firstOf(body(ANY_OBJECT, "edit_date"), body(ANY_OBJECT, "date")))
                        .id(body("update_id"), ofDays(2));
            case PADDLE ->
                Preset.signed(PADDLE, ofSeconds(5))
                        .type(body("event_type"))
                        .time(body("occurred_at"))
                        .id(body("event_id"), ofDays(4));
            case ZOOM -> Preset.signed(ZOOM, null).type(body("event")).time(body("event_ts"));
            case MICROSOFT_GRAPH ->
                Preset.secret(AuthMethod.ClientState::new)
                        .secretIn("clientState")
                        .batches()
                        .type(firstOf(body("lifecycleEvent"), body("changeType")))
                        .id(body("id"), ofDays(1), body("subscriptionId"))
                        .reply(SuccessReply.empty(202));
            case CLOUDEVENTS ->
                Preset.secret(AuthMethod.Token::bearer)
                        .batches()
                        .type(new Field.Attribute("type"))
                        .time(new Field.Attribute("time"))
                        .id(new Field.Attribute("id"), ofDays(3), new Field.Attribute("source"))
                        .reply(SuccessReply.empty(202));
            case HMAC -> new Preset(AuthMethods::hmac);
            case TOKEN -> new Preset(AuthMethods::token);
            case BASIC -> new Preset(AuthMethods::basic);
            case NONE -> new Preset(source -> List.of());
        };
    }
}
