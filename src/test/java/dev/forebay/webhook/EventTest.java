package dev.forebay.webhook;

import static dev.forebay.webhook.Sources.NOW;
import static dev.forebay.webhook.Sources.delivery;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.base.Json;
import dev.forebay.job.Job;
import dev.forebay.webhook.request.Delivery;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventTest {
    @Test
    void aRepeatHasTheSameIdOnItsRouteAndNoOther() {
        Source source = Sources.routed("provider: stripe, secrets: s", "[{ queue: q }, { queue: q, id: audit }]");
        List<String> ids = Stream.of("evt_1", "evt_1", "evt_2")
                .flatMap(id -> source.receive(delivery("{\"id\":\"" + id + "\"}")).fanout().jobs().stream())
                .map(routed -> routed.job().id())
                .toList();

        assertThat(ids.subList(0, 2)).isEqualTo(ids.subList(2, 4));
        assertThat(ids.subList(2, 6)).doesNotHaveDuplicates();
    }

    @Test
    void dedupCanBeTimedOrTurnedOff() {
        Delivery push = delivery("{}", "X-GitHub-Delivery: 1");

        assertThat(jobOf("provider: github, secrets: s, dedup: { window: 1m }", push)
                        .key()
                        .until())
                .isEqualTo(NOW + 60_000);
        assertThat(jobOf("provider: github, secrets: s, dedup: false", push).key())
                .isNull();
        assertThat(jobOf("provider: github, secrets: s", delivery("{}", "X-GitHub-Delivery: "))
                        .key())
                .isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            .id                ; 8202522731445525543
            .id | tostring     ; 8202522731445525543
            .huge              ; 123456789012345678901234567890
            .ts                ; 1700000000.123456789010
            [.id, $type]       ; [8202522731445525543,"t"]
            $headers["x-id"]   ; h
            $query.a           ; b
            7 + range(1e18)    ; 7
            [.id, .absent]     ;
            $headers.cookie    ;
            $query.access_token;
            {}                 ;
            """)
    void anExpressionGivesTheId(String expression, String id) {
        String body =
                "{\"id\":8202522731445525543,\"huge\":123456789012345678901234567890,\"ts\":1700000000.123456789010,\"k\":\"t\"}";
        Job job = jobOf(
                "provider: none, eventType: .k, dedup: { id: '" + expression + "' }",
                delivery(body.getBytes(UTF_8), "a=b&access_token=t", "X-Id: h", "Cookie: c"));

        assertThat(Json.tree(new String(job.data(), UTF_8)).path("id").textValue())
                .isEqualTo(id);
        assertThat(job.key() != null).isEqualTo(id != null);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            .a | error                                 # raised an error
            def f: 1 + f; f                            # recursed too deeply
            select(.a) | range(1e18) | select(. < 0)   # took over 200 ms
            select(.a) | try (range(1e18) | empty)     # took over 200 ms
            """)
    void anEventOutlivesItsExpression(String expression, String reason) {
        Source source = Sources.of("provider: none, eventType: '" + expression + "'");

        // More often than it has threads, which must come back each time.
        for (int run = 0; run < 3; run++) {
            ReceivedRequest reception = source.receive(delivery("{\"a\":\"private\"}"));

            assertThat(reception.fanout().jobs())
                    .extracting(routed -> routed.job().name())
                    .containsExactly("shop");
            assertThat(reception.fanout().faults())
                    .singleElement()
                    .asString()
                    .contains(reason)
                    .doesNotContain("private");
        }
        assertThat(source.receive(delivery("{}")).fanout().faults()).noneMatch(fault -> fault.contains("took over"));
        assertThat(source.hasExpressions()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1700000000                        | 1700000000000
            1700000000123                     | 1700000000123
            "1700000000.5"                    | 1700000000500
            "2023-11-14T23:13:20.25+01:00"    | 1700000000250
            "2023-11-14T22:13:20.000001"      | 1700000000000
            4000000000                        |
            0                                 |
            1e999                             |
            "+999999999-01-01T00:00:00Z"      |
            "yesterday"                       |
            """)
    void ageCountsFromAPastEventTimeOrElseFromArrival(String time, Long expected) {
        assertThat(jobOf("provider: stripe, secrets: s", delivery("{\"created\":" + time + "}"))
                        .eventAt())
                .isEqualTo(expected == null ? NOW : expected);
    }

    @Test
    void aTelegramButtonIsNotAsOldAsItsMessage() {
        Job press = jobOf(
                "provider: telegram, secrets: s",
                delivery("{\"update_id\":1,\"callback_query\":{\"message\":{\"date\":5}}}"));
        Job edit =
                jobOf("provider: telegram, secrets: s", delivery("{\"edited_message\":{\"date\":5,\"edit_date\":9}}"));

        assertThat(press.name()).isEqualTo("callback_query");
        assertThat(press.eventAt()).isEqualTo(NOW);
        assertThat(edit.eventAt()).isEqualTo(9000);
    }

    @Test
    void aBinaryCloudEventIsReadFromItsHeadersAlone() {
        Job job = jobOf(
                "provider: cloudevents, secrets: s",
                delivery("{\"type\":\"data\",\"id\":\"1\"}", "ce-type: caf%C3%A9+1"));

        assertThat(job.name()).isEqualTo("café+1");
        assertThat(job.key()).isNull();
    }

    @Test
    void aTokenIsStoredUnderNoName() {
        Job job = jobOf(
                "provider: token, header: X-Key, secrets: hush, raw: true",
                delivery(
                        new byte[0],
                        "access_token=hush&hub.verify_token=hush",
                        "X-Key: hush",
                        "X-Original-Uri: /?access_token=hush"));

        assertThat(job.data()).asString(UTF_8).doesNotContain("hush");
    }

    private static Job jobOf(String settings, Delivery delivery) {
        return Sources.jobs(settings, delivery).get(0);
    }
}
