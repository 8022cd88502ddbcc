package dev.forebay.it;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.KeyServer;
import dev.forebay.fixture.Sdks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One of the samples in src/test/senders/samples, whose index explains the facts. Its source has its name. */
record PresetSample(JsonNode facts) {
    static final String SNS_CERTIFICATE = "/SimpleNotificationService-0a1b2c3d.pem";
    static final String PAYPAL_CERTIFICATE = "/v1/notifications/certs/CERT-0a1b2c3d";
    static final String GOOGLE_KEYS = "/oauth2/v3/certs";

    static final List<PresetSample> ALL =
            Sdks.samples().stream().map(PresetSample::new).toList();

    static PresetSample named(String name) {
        return ALL.stream()
                .filter(sample -> sample.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** Puts the keys where the samples say that they are. */
    static void publishKeys(KeyServer keys) {
        keys.serve(SNS_CERTIFICATE, Sdks.certificate(Sender.KEY, 30));
        keys.serve(PAYPAL_CERTIFICATE, Sdks.certificate(Sender.KEY, 30));
        keys.serve(GOOGLE_KEYS, Sdks.keySet(Sender.KEY));
    }

    /** A source that fetches keys always gets the local server, so that no request leaves the machine. */
    void configure(GatewaySetup setup, KeyServer keys) {
        setup.with("sources: { %s: { provider: %s, routes: [{ queue: events }] } }".formatted(name(), provider()))
                .with("sources: { %s: %s }".formatted(name(), facts.path("settings")));
        if (fetchesKeys()) {
            setup.with("sources: { %s: { fetchVia: %s } }".formatted(name(), keys.fetchVia()));
        }
    }

    String name() {
        return facts.path("name").asText();
    }

    String provider() {
        return facts.path("provider").asText();
    }

    String type() {
        return facts.path("type").asText();
    }

    String idKind() {
        return facts.path("id").asText();
    }

    int toleranceSeconds() {
        return facts.path("tolerance").asInt();
    }

    boolean fetchesKeys() {
        return facts.path("fetchesKeys").asBoolean();
    }

    /** A new event. */
    Hook request() {
        return request(Map.of());
    }

    Hook request(Map<String, ?> options) {
        return request(List.of(Samples.newId()), options);
    }

    Hook request(List<String> ids, Map<String, ?> options) {
        Map<String, Object> all = new HashMap<>(options);
        all.put("ids", ids);
        return Sdks.sample(name(), Sender.PUBLIC_URL, all);
    }

    /** Signed with the right key, but not shown to the sender's SDK, which might refuse it. */
    Hook forgery(String option, Object value) {
        return request(Map.of(option, value, "forged", true));
    }

    @Override
    public String toString() {
        return name();
    }
}
