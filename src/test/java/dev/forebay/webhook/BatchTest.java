package dev.forebay.webhook;

import static dev.forebay.webhook.Sources.delivery;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.job.Job;
import dev.forebay.webhook.request.Batch;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BatchTest {
    private static final String SENDER = "provider: cloudevents, secrets: s";
    private static final String BATCH = "Content-Type: application/CloudEvents-Batch+json";
    private static final String WHATSAPP = """
            {"object":"w", "entry":[{"id":"1","changes":[{"value":{"metadata":{"n":1.10},\
            "contacts":[{"wa_id":"a"},{"wa_id":"b"}],\
            "messages":[{"id":"m1", "from":"a","timestamp":"1700000000"},{"id":"m2","from":"b","text":"\\u00e4"}],\
            "statuses":[{"id":"m1","status":"sent"},{"id":"m1","status":"read"}]},"field":"messages"},\
            {"field":"account_update","value":{}}]},{"id":"2","messaging":[]}]}""";

    @Test
    void whatsAppGivesOneJobPerItemInItsOwnStructure() {
        List<Job> jobs = Sources.jobs("provider: meta, secrets: s, payload: body", delivery(WHATSAPP));

        assertThat(jobs)
                .extracting(Job::name)
                .containsExactly("message", "message", "status", "status", "account_update", "shop");
        assertThat(jobs.get(1).data()).asString(UTF_8).isEqualTo("""
                {"object":"w", "entry":[{"id":"1","changes":[{"value":{"metadata":{"n":1.10},"contacts":[{"wa_id":"b"}],\
                "messages":[{"id":"m2","from":"b","text":"\\u00e4"}]},"field":"messages"}]}]}""");
        assertThat(jobs.get(3).data())
                .asString(UTF_8)
                .contains("\"statuses\":[{\"id\":\"m1\",\"status\":\"read\"}]")
                .doesNotContain("\"messages\":");
        assertThat(jobs.subList(0, 4)).extracting(Job::key).doesNotContainNull().doesNotHaveDuplicates();
        assertThat(jobs.get(0).eventAt()).isEqualTo(1_700_000_000_000L);
    }

    @Test
    void aListThatCannotBeSplitStaysInEachJob() {
        String body = "{\"entry\":[{\"changes\":[{\"value\":{\"messages\":{\"odd\":1},\"statuses\":[{},{}]}}]}]}";

        assertThat(Sources.jobs("provider: meta, secrets: s", delivery(body)))
                .hasSize(2)
                .allSatisfy(job -> assertThat(job.data()).asString(UTF_8).contains("{\"odd\":1}"));
    }

    @Property(seed = "1", tries = 100)
    void eachItemKeepsItsBytes(@ForAll("items") List<String> items) {
        String body = " [ " + String.join(" ,\n", items) + "]\n";

        assertThat(Sources.jobs(SENDER + ", payload: body", delivery(body, BATCH)))
                .extracting(job -> new String(job.data(), UTF_8))
                .isEqualTo(items.stream().map(item -> "[" + item + "]").toList());
    }

    @Provide
    Arbitrary<List<String>> items() {
        return Arbitraries.of(
                        "1.10",
                        "-0",
                        "8202522731445525542",
                        "null",
                        "true",
                        "\"\"",
                        "\"é😀\\ud800\\\"]\"",
                        "[ [],{ }]",
                        "{ \"id\" : 1e400 , \"é\":\"" + "x".repeat(5000) + "\"}")
                .list()
                .ofMinSize(2)
                .ofMaxSize(8);
    }

    @Test
    void aWholeBatchIsARepeatOnlyOfTheSameEvents() {
        String first = "{\"id\":\"1\",\"source\":\"a\"}";
        List<String> ids = Stream.of("a", "a", "b")
                .map(source -> "[" + first + ",{\"id\":\"2\",\"source\":\"" + source + "\"}]")
                .flatMap(body -> Sources.jobs(SENDER + ", unbatch: false", delivery(body, BATCH)).stream())
                .map(Job::id)
                .toList();

        assertThat(ids).hasSize(3);
        assertThat(ids.get(0)).isEqualTo(ids.get(1)).isNotEqualTo(ids.get(2));
    }

    @ParameterizedTest
    @CsvSource({"5000, 100000", "5001, 20"})
    void aBatchThatWouldMakeTooManyJobsStaysWhole(int events, int jobs) {
        String routes = IntStream.range(0, 20)
                .mapToObj("{ id: r%d, queue: q }"::formatted)
                .toList()
                .toString();

        ReceivedRequest received =
                Sources.routed(SENDER, routes).receive(delivery("[" + "{},".repeat(events - 1) + "{}]", BATCH));

        assertThat(received.fanout().jobs()).hasSize(jobs);
    }

    @Test
    void routesThatTakeNoEventDoNotKeepABatchWhole() {
        String routes = IntStream.range(0, 20)
                .mapToObj("{ id: r%1$d, queue: q, events: [t%1$d] }"::formatted)
                .toList()
                .toString();
        String batch = "[" + "{\"type\":\"t7\"},".repeat(5999) + "{\"type\":\"t7\"}]";

        ReceivedRequest received = Sources.routed(SENDER, routes).receive(delivery(batch, BATCH));

        assertThat(received.fanout().jobs()).hasSize(6000);
    }

    @Test
    void aBatchBeyondEitherBoundStaysWhole() {
        String most = "[" + "{},".repeat(Batch.MAX_EVENTS - 1) + "{}]";
        ReceivedRequest split = Sources.of(SENDER).receive(delivery(most, BATCH));
        ReceivedRequest repeated = Sources.of(SENDER + ", raw: true").receive(delivery(most, BATCH));

        assertThat(split.fanout().jobs()).hasSize(Batch.MAX_EVENTS);
        assertThat(split.fanout().madeBytes()).isGreaterThan(1_000_000);
        assertThat(Sources.jobs(SENDER, delivery("[{}," + most.substring(1), BATCH)))
                .hasSize(1);
        assertThat(repeated.fanout().jobs()).hasSize(1);
        assertThat(repeated.fanout().faults()).singleElement().asString().contains("stayed whole");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "{}", "7", "[{", "{\"entry\":[]}", "{\"entry\":7,\"value\":[]}"})
    void aBodyThatIsNoBatchIsStillKept(String body) {
        for (String provider : List.of("meta", "cloudevents", "microsoft-graph")) {
            assertThat(Sources.jobs("secrets: s, provider: " + provider, delivery(body, BATCH)))
                    .hasSize(1);
        }
    }
}
