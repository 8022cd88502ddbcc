package dev.forebay.webhook;

import static dev.forebay.webhook.Sources.delivery;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import dev.forebay.body.Form;
import dev.forebay.job.Job;
import dev.forebay.routing.RoutedJob;
import dev.forebay.webhook.request.Delivery;
import java.io.IOException;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvelopeTest {
    private static final String FORM = "Content-Type: application/x-www-form-urlencoded";
    private static final Source OPEN = Sources.of("provider: none");
    private static final Source RAW = Sources.of("provider: hmac, secrets: s, raw: true");

    @Test
    void jsonIsSplicedInAsReceived() {
        String body = " {\"id\" :8202522731445525542,\n\"amt\":1.10, \"s\":\"é\\u0000\\ud800\"} ";
        Job job = Sources.of("provider: github, secrets: s")
                .receive(delivery(
                        body,
                        "X-GitHub-Event: push",
                        "X-GitHub-Delivery: 72d3",
                        "X-Hub-Signature-256: x",
                        "X-Hub-Signature: y"))
                .fanout()
                .jobs()
                .get(0)
                .job();

        assertThat(job.name()).isEqualTo("push");
        assertThat(new String(job.data(), UTF_8)).isEqualTo("""
                {"source":"shop","id":"72d3","type":"push","receivedAt":"2026-01-02T03:04:05.000Z",\
                "headers":{"x-github-event":"push","x-github-delivery":"72d3"},"query":{},"body":""" + body + "}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            text/plain                         | [1]                  | [1]
            application/x-www-form-urlencoded  | {"a":"b&c"}          | {"a":"b&c"}
            Application/JSON; charset=utf-8    | 7                    | 7
            application/ld+json                | '\uFEFF{}'           | {}
            application/x-www-form-urlencoded  | a=1&b=x+%C3%A9&a=2&c | {"a":["1","2"],"b":"x é","c":""}
            """)
    void theBodyIsFoundByContentOrType(String type, String body, String expected) throws IOException {
        JsonNode data = dataOf(OPEN, delivery(body, "Content-Type: " + type));

        assertThat(data.get("body")).isEqualTo(Json.MAPPER.readTree(expected));
        assertThat(data.has("rawBody")).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            application/json                   | {"a":
            application/json                   | {},"source":"forged"
            application/json                   | ''
            text/plain                         | 7
            text/xml                           | <a b="é😀"/>
            application/x-www-form-urlencoded  | a=%E9
            application/x-www-form-urlencoded  | a=100%
            application/x-www-form-urlencoded  | {"a":
            """)
    void anythingElseIsKeptAsText(String type, String body) throws IOException {
        JsonNode data = dataOf(OPEN, delivery(body, "Content-Type: " + type));

        assertThat(data.get("rawBody").textValue()).isEqualTo(body);
        assertThat(data.has("body")).isFalse();
    }

    @Test
    void aBodyBeyondTheDepthOrFieldLimitIsKeptAsText() throws IOException {
        String deep = "[".repeat(Json.MAX_DEPTH + 1) + "]".repeat(Json.MAX_DEPTH + 1);
        String wide = "a&".repeat(Form.MAX_FIELDS) + "a";

        assertThat(dataOf(OPEN, delivery(deep)).get("rawBody").textValue()).isEqualTo(deep);
        assertThat(dataOf(OPEN, delivery(wide, FORM)).get("rawBody").textValue())
                .isEqualTo(wide);
    }

    @Property(seed = "1", tries = 300)
    void rawKeepsAnyBytes(@ForAll byte[] body) throws IOException {
        JsonNode data = dataOf(RAW, delivery(body, null, FORM));

        assertThat(
                        data.has("rawBody")
                                ? data.get("rawBody").textValue().getBytes(UTF_8)
                                : data.get("rawBodyBase64").binaryValue())
                .isEqualTo(body);
    }

    @Test
    void credentialsAndHopByHopHeadersAreDropped() throws IOException {
        JsonNode data = dataOf(
                RAW,
                delivery(
                        new byte[0],
                        "access_token=t&access%5Ftoken=t&a=%zz",
                        "Authorization: t",
                        "Cookie: t",
                        "Connection: close, X-Hop",
                        "X-Hop: 1",
                        "X-Signature: kept",
                        "Via: a",
                        "VIA: b"));

        assertThat(data.get("headers")).hasToString("{\"x-signature\":\"kept\",\"via\":\"a, b\"}");
        assertThat(data.get("query")).hasToString("{\"a\":\"%zz\"}");
    }

    @Test
    void payloadBodyLeavesTheEnvelopeOut() throws IOException {
        Source bare = Sources.of("provider: none, payload: body");

        assertThat(bare.receive(delivery("{ \"a\": 1.0 }"))
                        .fanout()
                        .jobs()
                        .get(0)
                        .job()
                        .data())
                .asString(UTF_8)
                .isEqualTo("{ \"a\": 1.0 }");
        assertThat(dataOf(bare, delivery("ping"))).hasToString("{\"rawBody\":\"ping\"}");
    }

    @Test
    void eachRouteGetsAJobOfItsOwn() {
        List<RoutedJob> jobs = Sources.routed(
                        "provider: none", "[{ queue: q }, { queue: q, id: audit, jobName: log, opts: { delay: 5 } }]")
                .receive(delivery("{}"))
                .fanout()
                .jobs();

        assertThat(jobs).extracting(routed -> routed.job().id()).doesNotHaveDuplicates();
        assertThat(jobs)
                .extracting(routed ->
                        routed.job().name() + " " + routed.job().options().json())
                .containsExactly("shop {\"attempts\":3}", "log {\"attempts\":3,\"delay\":5}");
    }

    private static JsonNode dataOf(Source source, Delivery delivery) throws IOException {
        return Json.MAPPER.readTree(
                source.receive(delivery).fanout().jobs().get(0).job().data());
    }
}
