package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An event that no filter could read waits in the outbox, and one that had to be decoded is read again by a retry. */
@OnEachOutbox
class UnreadableIT extends OperatorTest {
    private static final String SOURCE =
            "sources: { shop: { provider: none, payload: %s, routes: [{ queue: jobs, %s }] } }";

    @Test
    void itIsParkedAndCountedAndDeliveredOnRequest() {
        RunningGateway gateway = withAdminToken()
                .with(SOURCE.formatted("envelope", "match: { event: paid }"))
                .start();
        awaitOutbox(gateway);

        assertThat(gateway.http().post("/hooks/shop", "<event>a secret</event>").outcome())
                .isEqualTo("200 parked");
        assertThat(gateway.http().post("/hooks/shop", "{\"event\":\"other\"}").outcome())
                .isEqualTo("200 unmatched");

        assertThat(store.texts("SELECT reason FROM forebay.outbox")).containsExactly("unreadable");
        assertThat(gateway.metric("forebay_source_unreadable_total", "source=shop"))
                .isEqualTo(1);
        assertThat(gateway.metric("forebay_source_unmatched_total", "source=shop"))
                .isEqualTo(1);
        assertThat(gateway.log()).contains("no route could read it").doesNotContain("a secret");
        Reply refused = ask(gateway, "POST " + pathOf(store.outbox("parked").get(0)) + "/retry");
        assertThat(refused.outcome()).isEqualTo("409 route_declined");
        assertThat(refused.body()).contains("cannot read the event");

        answer(gateway, "POST /outbox/retry?reason=unreadable&raw=true");

        assertThat(delivered(1)).singleElement().asString().contains("\"rawBody\":\"<event>a secret</event>\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"envelope", "body"})
    void aRetryReadsADecodedBodyAsItsRouteFirstDid(String payload) {
        GatewaySetup setup = withAdminToken().with(SOURCE.formatted(payload, "when: '.n + 1'"));
        RunningGateway gateway = setup.start();
        awaitOutbox(gateway);
        Map<String, String> bodies = Map.of(
                "application/x-www-form-urlencoded", "payload=" + URLEncoder.encode("{\"n\":\"é\"}", UTF_8),
                "application/json; charset=latin1", "{\"n\":\"é\"}",
                "multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=n\r\n\r\nÃ©\r\n--b--");
        bodies.forEach((type, body) -> assertThat(gateway.http()
                        .send("POST", "/hooks/shop", body.getBytes(ISO_8859_1), "Content-Type", type)
                        .outcome())
                .isEqualTo("200 parked"));

        setup.with(SOURCE.formatted(payload, "when: '.n == \"é\"', data: '[.n | length]'"))
                .reload(gateway);
        answer(gateway, "POST /outbox/retry");

        assertThat(delivered(3)).containsOnly("[1]");
    }

    @Test
    void aRetriedInteractionHasTheNameOfADirectOne() {
        GatewaySetup setup = withAdminToken()
                .with(Sender.SLACK.source())
                .with("sources: { slack: { routes: [{ queue: jobs, data: '.type + 1' }] } }");
        RunningGateway gateway = setup.start();
        awaitOutbox(gateway);
        Hook press = Sender.SLACK.signed(Hook.form("/hooks/slack", "payload=%7B%22type%22%3A%22shortcut%22%7D"));
        assertThat(press.sendTo(gateway).outcome()).isEqualTo("200 parked");

        setup.with("sources: { slack: { routes: [{ queue: jobs, data: .type }] } }")
                .reload(gateway);
        answer(gateway, "POST /outbox/retry");

        assertThat(delivered(1)).containsExactly("\"shortcut\"");
        assertThat(redis.job("jobs", redis.waiting("jobs").get(0))).containsEntry("name", "slack");
    }

    private List<String> delivered(int count) {
        eventually(() -> assertThat(redis.waiting("jobs")).hasSize(count));
        return redis.waiting("jobs").stream()
                .map(id -> redis.job("jobs", id).get("data"))
                .toList();
    }
}
