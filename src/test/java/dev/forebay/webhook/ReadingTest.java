package dev.forebay.webhook;

import static dev.forebay.webhook.Sources.delivery;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.body.Body;
import dev.forebay.body.Form;
import dev.forebay.job.Job;
import dev.forebay.job.Reason;
import dev.forebay.routing.Fanout;
import dev.forebay.routing.RoutedJob;
import dev.forebay.webhook.request.Batch;
import dev.forebay.webhook.request.Delivery;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Filters read what an ordinary receiver would, and an event that they cannot read is parked. */
class ReadingTest {
    private static final String FORM = "application/x-www-form-urlencoded";
    private static final String MULTIPART = "multipart/form-data; boundary=\"b\"";
    private static final String MATCH = "[{ queue: q, match: { event: '^payé 100%$' } }]";
    private static final String EVENT = "{\"event\":\"payé 100%\"}";

    static Stream<Arguments> readable() {
        return Stream.of(
                Arguments.of(FORM, form(EVENT).getBytes(UTF_8)),
                Arguments.of(
                        FORM, form("{\"t\":\"a\nb\",\"event\":\"payé 100%\"}").getBytes(UTF_8)),
                Arguments.of(FORM, "event=pay%C3%A9+100%".getBytes(UTF_8)),
                Arguments.of(FORM + "; charset=windows-1252", "event=pay%E9+100%25".getBytes(UTF_8)),
                Arguments.of(
                        FORM + "; charset=ISO-8859-1",
                        ("payload=" + URLEncoder.encode(EVENT, ISO_8859_1)).getBytes(UTF_8)),
                Arguments.of(
                        "application/json", "{\"t\":\"a\r\n\tb\",\"n\":1.10,\"event\":\"payé 100%\"}".getBytes(UTF_8)),
                Arguments.of("application/json", "{\"t\":\"ÿ\",\"event\":\"payÃ© 100%\"}".getBytes(ISO_8859_1)),
                Arguments.of("application/json; Charset=\"iso-8859-1\"", EVENT.getBytes(ISO_8859_1)),
                Arguments.of("text/plain;charset=utf-16", EVENT.getBytes(Charset.forName("UTF-16"))),
                Arguments.of(
                        "application/json; charset=utf-16le", ("\uFEFF" + EVENT).getBytes(Charset.forName("UTF-16LE"))),
                Arguments.of(
                        MULTIPART,
                        parts("name=\"f\"; filename=\"a.jpg\"\r\n\r\nÿØ\0", "name=\"event\"\r\n\r\npayÃ© 100%")),
                Arguments.of(
                        MULTIPART, parts("name=event\r\nContent-Type: text/plain; charset=latin1\r\n\r\npayé 100%")),
                Arguments.of(
                        MULTIPART, parts("name=event\r\nContent-Transfer-Encoding: base64\r\n\r\ncGF5w6kgMTAwJQ==")),
                Arguments.of(
                        MULTIPART,
                        parts("name=event\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\npay=C3=A9 100%")),
                Arguments.of(
                        MULTIPART,
                        parts("name=payload\r\nContent-Type: application/json\r\n\r\n{\"event\":\"payÃ© 100%\"}")),
                Arguments.of(
                        MULTIPART,
                        parts(
                                "name=mail\r\nContent-Type: multipart/mixed; boundary=c\r\n\r\n--c\r\nContent-Disposition: form-data; name=event\r\n\r\nno\r\n--c--",
                                "name=event\r\n\r\npayÃ© 100%")),
                Arguments.of(
                        MULTIPART, parts("name=text\r\n\r\n" + "x".repeat(200_000), "name=event\r\n\r\npayÃ© 100%")));
    }

    @ParameterizedTest(name = "{index} {0}")
    @MethodSource("readable")
    void everyKindOfFilterReadsItsFields(String type, byte[] body) {
        Delivery delivery = delivery(body, null, "Content-Type: " + type);
        String routes = """
                [{ id: match, queue: q, match: { event: '^payé 100%$' } }, { id: when, queue: q, when: '.event == "payé 100%"' },
                 { id: events, queue: q, events: ['payé*'] }, { id: other, queue: q, when: '.event != "payé 100%"' }]""";

        Fanout fanout = Sources.routed("provider: none, eventType: .event", routes)
                .receive(delivery)
                .fanout();

        assertThat(fanout.jobs()).extracting(RoutedJob::route).containsExactly("match", "when", "events");
        assertThat(fanout.jobs()).allMatch(routed -> routed.job().failure() == null);
        assertThat(outcome("[{ queue: q, match: { event: other } }]", delivery)).isEqualTo("unmatched");
    }

    @ParameterizedTest(name = "{index} {0}")
    @MethodSource("readable")
    void theJobHasTheBytesAsTheyCame(String type, byte[] body) throws IOException {
        JsonNode data = Json.MAPPER.readTree(
                jobs("provider: none, payload: body", MATCH, delivery(body, null, "Content-Type: " + type))
                        .get(0)
                        .data());

        String field = data.propertyStream().map(Map.Entry::getKey).collect(Collectors.joining());
        switch (field) {
            case "payload" -> assertThat(form(data.get(field).asText())).isEqualTo(new String(body, UTF_8));
            case "rawBody" ->
                assertThat(data.get(field).asText().getBytes(UTF_8)).isEqualTo(body);
            default -> assertThat(data.get("rawBodyBase64").binaryValue()).isEqualTo(body);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '`', textBlock = """
            .                              # {"payload":"{\\"a\\":1.10,\\"payload\\":2}"}
            [keys, length]                 # [["payload"],1]
            [.payload | fromjson | .payload] # [2]
            to_entries | map(.key)         # ["payload"]
            del(.payload) + {b: 1}         # {"b":1}
            {a, b: .["a"], c: has("a")}    # {"a":1.10,"b":1.10,"c":true}
            """)
    void anExpressionThatTakesTheFormAsAWholeStillGetsTheForm(String expression, String data) {
        Delivery delivery = delivery(form("{\"a\":1.10,\"payload\":2}"), "Content-Type: " + FORM);

        assertThat(jobs("provider: none", "[{ queue: q, data: '" + expression + "' }]", delivery)
                        .get(0)
                        .data())
                .asString(UTF_8)
                .isEqualTo(data);
    }

    @Test
    void aSlackInteractionHasATypeAndKeepsItsJobsName() {
        Delivery press = delivery(form("{\"type\":\"block_actions\",\"trigger_id\":\"1.2\"}"), "Content-Type: " + FORM);

        Job job = jobs("provider: slack, secrets: s", "[{ queue: q, events: [block_actions] }]", press)
                .get(0);

        assertThat(job.name()).isEqualTo("shop");
        assertThat(job.data())
                .asString(UTF_8)
                .contains("\"id\":\"1.2\",\"type\":\"block_actions\"", "\"body\":{\"payload\":\"{");
    }

    static Stream<Arguments> unreadable() {
        String wide = IntStream.rangeClosed(0, JsonSpan.MAX_MEMBERS)
                .mapToObj("\"%d\":0,"::formatted)
                .collect(Collectors.joining());
        return Stream.of(
                Arguments.of("application/xml", "<event>payé 100%</event>"),
                Arguments.of(FORM, "<event>paid</event>"),
                Arguments.of(FORM, form("{\"event\":")),
                Arguments.of(FORM, "a=1&".repeat(Form.MAX_FIELDS + 1)),
                Arguments.of("text/plain", "event=paid"),
                Arguments.of("application/json", "{\"event\":\"a\",}"),
                Arguments.of("application/json", EVENT + EVENT),
                Arguments.of("application/json", "{" + wide + EVENT.substring(1)),
                Arguments.of("application/json", "{\"a\":" + "[".repeat(600) + "]".repeat(600) + "}"),
                Arguments.of("application/json; charset=unheard-of", "{\"event\":\"a\nb\"}"),
                Arguments.of(MULTIPART, "no parts"),
                Arguments.of("application/json", "{\"a\":\"" + "\n".repeat(Body.MAX_DECODED) + "\"}"),
                Arguments.of(MULTIPART, new String(parts("name=a\r\n\r\n" + "x".repeat(Body.MAX_DECODED + 1)), UTF_8)),
                Arguments.of("multipart/form-data", new String(parts("name=event\r\n\r\npaid"), UTF_8)),
                Arguments.of(
                        MULTIPART,
                        "--b\r\nContent-Disposition: form-data; name=a\r\n\r\n1\r\n".repeat(Form.MAX_FIELDS + 1)));
    }

    @ParameterizedTest(name = "{index} {0}")
    @MethodSource("unreadable")
    void anEventThatNoRouteCouldReadIsParkedOnce(String type, String body) {
        Delivery delivery = delivery(body, "Content-Type: " + type);

        assertThat(outcome(
                        "[{ id: a, queue: q, match: { event: a } }, { id: b, queue: q, match: { event: b } }]",
                        delivery))
                .isEqualTo("a UNREADABLE");
        assertThat(outcome("[{ queue: q, events: [paid] }]", delivery)).isEqualTo("q UNREADABLE");
        assertThat(outcome("[{ queue: q, match: { event: a } }, { id: rest, queue: q, otherwise: true }]", delivery))
                .isEqualTo("rest");
    }

    @Test
    void aTypeThatNoRouteWantsIsStillUnmatched() {
        Delivery push = delivery("<xml/>", "X-GitHub-Event: push");

        assertThat(jobs("provider: github, secrets: s", "[{ queue: q, events: [issues], when: .a }]", push))
                .isEmpty();
        assertThat(jobs("provider: github, secrets: s", "[{ queue: q, events: [push], when: .a }]", push))
                .hasSize(1);
        assertThat(outcome(MATCH, delivery(""))).isEqualTo("unmatched");
    }

    @Test
    void anEventWhoseTypeCouldNotBeFoundIsParked() {
        String routes = "[{ queue: q, events: [open] }]";
        String tooMany = "[" + "{\"event\":\"open\"},".repeat(Batch.MAX_EVENTS) + "{}]";

        assertThat(List.of(
                        jobs("provider: hubspot, secrets: s", routes, delivery(tooMany)),
                        jobs(
                                "provider: hubspot, secrets: s",
                                routes,
                                delivery("[{\"subscriptionType\":\"open\",\"a\":\"\n\"},{}]")),
                        jobs("provider: none, eventType: '.a + 1'", routes, delivery("{\"a\":\"b\"}"))))
                .allSatisfy(jobs -> assertThat(jobs)
                        .singleElement()
                        .matches(job -> job.failure().reason() == Reason.UNREADABLE));
    }

    @Test
    void anEmptyBodyStaysAsItWasAndItsHeadersAreRead() {
        assertThat(jobs(
                                "provider: none, payload: body",
                                "[{ queue: q, match: { a: 1 } }]",
                                delivery(new byte[0], "a=1", "Content-Type: " + FORM))
                        .get(0)
                        .data())
                .asString(UTF_8)
                .isEqualTo("{}");
        assertThat(outcome("[{ queue: q, when: '$headers.kind == \"a\"' }]", delivery("", "Kind: a")))
                .isEqualTo("q");
    }

    @Test
    void withoutABodyTheQueryIsRead() {
        assertThat(outcome(MATCH, delivery(new byte[0], "event=pay%C3%A9+100%")))
                .isEqualTo("q");
        assertThat(outcome("[{ queue: q, when: .access_token }]", delivery(new byte[0], "access_token=hush")))
                .isEqualTo("unmatched");
    }

    private static String outcome(String routes, Delivery delivery) {
        List<RoutedJob> jobs = Sources.routed("provider: none", routes)
                .receive(delivery)
                .fanout()
                .jobs();
        return jobs.isEmpty()
                ? "unmatched"
                : jobs.stream()
                        .map(routed -> routed.route()
                                + (routed.job().failure() == null
                                        ? ""
                                        : " " + routed.job().failure().reason()))
                        .collect(Collectors.joining(", "));
    }

    private static List<Job> jobs(String settings, String routes, Delivery delivery) {
        return Sources.routed(settings, routes).receive(delivery).fanout().jobs().stream()
                .map(RoutedJob::job)
                .toList();
    }

    private static String form(String payload) {
        return "payload=" + URLEncoder.encode(payload, UTF_8);
    }

    /** Each character of a part stands for a byte. */
    private static byte[] parts(String... parts) {
        return Stream.of(parts)
                .map(part -> "--b\r\nContent-Disposition: form-data; " + part + "\r\n")
                .collect(Collectors.joining("", "", "--b--\r\n"))
                .getBytes(ISO_8859_1);
    }
}
