package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Texts;
import dev.forebay.fixture.GatewayProcess;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Methods, sizes and text, as senders really use them. */
class WebhookRequestIT extends HistoryTest {
    @Test
    void aSourceTakesTheMethodsThatItAdds() {
        RunningGateway gateway = withHistory()
                .with("sources: { open: { methods: [put, GET], redact: .email } }")
                .start();

        Reply put = gateway.http().send("PUT", "/hooks/open", "{\"id\":1}".getBytes(UTF_8));
        Reply get = gateway.http().get("/hooks/open?id=2&type=caf%C3%A9&email=someone&access_token=hush");
        Reply patch = gateway.http().send("PATCH", "/hooks/open", "{\"id\":3}".getBytes(UTF_8));

        assertThat(List.of(patch.status(), gateway.http().get("/hooks/github").status()))
                .containsOnly(405);
        assertThat(patch.header("Allow")).isEqualTo("GET, HEAD, POST, PUT");
        assertThat(gateway.http().send("HEAD", "/hooks/open", new byte[0]).status())
                .isEqualTo(200);
        eventually(() -> assertThat(waitingData("jobs"))
                .map(data -> data.get("method").asText() + " " + data.get("body"))
                .containsExactly("PUT {\"id\":1}", "GET {\"id\":\"2\",\"type\":\"café\",\"email\":\"someone\"}"));
        assertThat(show(gateway, refOf(put)).get("method").asText()).isEqualTo("PUT");
        assertThat(show(gateway, refOf(get)).get("type").asText()).isEqualTo("café");
        assertThat(stored()).doesNotContain("someone", "hush");

        replay(gateway, "{'ref':'" + refOf(get) + "'}");

        eventually(() -> assertThat(waitingData("jobs"))
                .hasSize(3)
                .last()
                .matches(data -> data.at("/body/type").asText().equals("café")));
    }

    @Test
    void textInHeadersAndTheUrlArrivesAsItWasMeant() throws IOException {
        RunningGateway gateway = withHistory()
                .with("sources: { open: { eventType: '$headers[\"x-shop\"]' } }")
                .start();
        Map<String, String> headers = Map.of("X-Shop", Texts.toWire("Café 東京"), "X-Old", "Café");

        new RawRequest(
                        "POST",
                        "/hooks/open?raw=" + Texts.toWire("東京") + "&sale=50%+off%21",
                        headers,
                        "{}".getBytes(UTF_8))
                .sendTo(gateway.http());
        replay(gateway, "{'ref':'" + events(gateway, "").get(0).get("ref").asText() + "'}");

        eventually(() -> assertThat(waitingData("jobs"))
                .hasSize(2)
                .allSatisfy(data -> assertThat(
                                Stream.of("/type", "/headers/x-shop", "/headers/x-old", "/query/raw", "/query/sale")
                                        .map(path -> data.at(path).asText()))
                        .containsExactly("Café 東京", "Café 東京", "Café", "東京", "50% off!")));
    }

    @Test
    void gitHubsLargestPayloadIsTaken() {
        RunningGateway gateway = stack.gateway().start();
        String body = "{\"a\":\"" + "x".repeat((25 << 20) - 8) + "\"}";

        assertThat(GitHub.push(gateway, "github", body).status()).isEqualTo(200);

        eventually(() -> assertThat(redis.waiting("jobs")).hasSize(1));
        assertThat(redis.number("HSTRLEN", "bull:jobs:" + redis.waiting("jobs").get(0), "data"))
                .isGreaterThan(body.length());
    }

    /** The gateway has a small heap of its own, which any of these would fill if it were multiplied. */
    @Test
    void aStrangersBodyTakesNoMoreMemoryThanItsSizeWarrants() {
        GatewayProcess gateway = withHistory().with("""
        sources:
          meta: { provider: meta, secrets: s, routes: [{ queue: jobs }] }
          mail: { provider: mailgun, secrets: s, routes: [{ queue: jobs }] }
        """).spawn();
        String nuls = "\0".repeat(24 << 20);
        String part = "--b\r\nContent-Disposition: form-data; name=a\r\n\r\n";
        String multipart = "multipart/form-data; boundary=b";

        List<Hook> hooks = List.of(
                Hook.json(
                        "/hooks/meta",
                        "{\"entry\":[{\"id\":\"" + "1".repeat(100_000) + "\",\"messaging\":[" + "{},".repeat(9000)
                                + "{}]}]}"),
                Hook.json(
                        "/hooks/mail",
                        "{\"timestamp\":1,\"token\":\"t\",\"signature\":\"" + "aa,".repeat(3_000_000) + "\"}"),
                Hook.json("/hooks/mail", "{\"a\":\"" + nuls + "\"}"),
                Hook.form("/hooks/mail", "a=" + nuls),
                Hook.json("/hooks/mail", part + nuls + "\r\n--b--").with("content-type", multipart),
                Hook.json("/hooks/mail", part + nuls.substring(19 << 20) + "\r\n--b--")
                        .with("content-type", multipart));

        assertThat(hooks).allMatch(hook -> hook.sendTo(gateway).status() == 401);
        assertThat(events(gateway, "source=meta")).hasSize(1);
        assertThat(gateway.log()).doesNotContain("OutOfMemoryError");
    }

    @Test
    void aTokenInTheBodyStaysOutOfHistory() {
        RunningGateway gateway = withHistory()
                .with("sources: { open: { provider: token, field: .pass, secrets: hush } }")
                .start();

        Reply reply = post(gateway, "open", "{'pass':'hush','id':1}");

        assertThat(show(gateway, refOf(reply)).get("outcome").asText()).isEqualTo("accepted");
        assertThat(stored()).doesNotContain("hush");
    }

    @Test
    void aTokenFromAHandshakeIsShownToTheOperatorAloneAndNeverAdopted() {
        RunningGateway gateway = withAdminToken()
                .with("sources: { notion: { provider: notion, routes: [{ queue: jobs }] } }")
                .start();

        assertThat(post(gateway, "notion", "{'verification_token':'" + GitHub.SECRET + "'}")
                        .status())
                .isEqualTo(200);

        assertThat(answer(gateway, "GET /status").get("findings").toString())
                .contains("handshake_token", GitHub.SECRET);
        assertThat(gateway.log()).contains("got a token in a handshake").doesNotContain(GitHub.SECRET);
        assertThat(Hook.json("/hooks/notion", "{}")
                        .with("x-notion-signature", "sha256=" + GitHub.sign("{}"))
                        .sendTo(gateway)
                        .status())
                .isEqualTo(401);
        assertThat(redis.waiting("jobs")).isEmpty();
    }

    @Test
    void aSenderThatIsNotBuiltInTakesTenLines() {
        RunningGateway gateway = stack.gateway().with("""
                providers:
                  acme:
                    verify:
                      signature: { header: Acme-Signature, prefix: sha256= }
                    handshakes:
                      - { when: { .type: ping }, reply: { body: "{.challenge}" } }
                    batch: .events[]
                    type: .kind
                    id: .id
                sources: { acme: { provider: acme, secrets: ["${WEBHOOK_SECRET}"], routes: [{ queue: jobs }] } }
                """).start();
        Function<String, Reply> send = body -> Hook.json("/hooks/acme", body)
                .with("acme-signature", "sha256=" + GitHub.sign(body))
                .sendTo(gateway);

        assertThat(send.apply("{\"type\":\"ping\",\"challenge\":\"c\"}").body()).isEqualTo("c");
        assertThat(post(gateway, "acme", "{'type':'ping','challenge':'c'}").status())
                .isEqualTo(401);
        assertThat(send.apply(
                                "{\"events\":[{\"id\":1,\"kind\":\"a\"},{\"id\":1,\"kind\":\"a\"},{\"id\":2,\"kind\":\"b\"}]}")
                        .status())
                .isEqualTo(200);

        eventually(() -> assertThat(waitingData("jobs"))
                .map(data -> data.get("type").asText())
                .containsExactly("a", "b"));
    }
}
