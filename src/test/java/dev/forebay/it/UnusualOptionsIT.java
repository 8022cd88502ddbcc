package dev.forebay.it;

import static dev.forebay.fixture.Jobs.array;
import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.jobWithId;
import static dev.forebay.fixture.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.BullMq.Run;
import dev.forebay.fixture.BullMq.Version;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ids and options that look wrong, but that {@code Queue.add} takes and workers handle. */
@OnEachOutbox
class UnusualOptionsIT extends BacklogTest {
    private static final List<String> IDS =
            List.of("007", "-0", "+1", "1e3", "9007199254740993", "sync:shop1:42", "order:7:lock", "::", "waiting");

    @ParameterizedTest
    @CsvSource({"V5, fallback", "V6, always"})
    void workersRunEachAsOftenAsItAsks(Version version, String outbox) {
        RunningGateway gateway = withQueue("outbox: " + outbox).start();
        String[][] runsAndOptions = {
            {"1", "[]"},
            {"1", "{\"jobId\":\"\",\"delay\":-250,\"attempts\":-1,\"failParentOnFailure\":true}"},
            {"1", "{\"delay\":20.5,\"timestamp\":1700000000000.5,\"telemetry\":[],\"removeOnFail\":-1}"},
            {"1", "{\"attempts\":3,\"backoff\":-1,\"debounce\":{\"id\":42,\"ttl\":-5}}"},
            {"2", "{\"attempts\":\"2\",\"delay\":\"5\",\"backoff\":[],\"removeOnFail\":[]}"},
            {"3", "{\"attempts\":2.5,\"backoff\":{\"type\":\"exponential\"},\"deduplication\":false}"},
            {"4", "{\"attempts\":9223372036854775807,\"backoff\":{\"type\":\"linear\",\"steps\":[1,2]}}"},
            {"1", "{\"jobId\":\"order:7:failed\",\"removeOnFail\":{\"count\":9007199254740991,\"age\":60.5}}"}
        };
        List<String> ids = Stream.of(runsAndOptions)
                .map(each -> gateway.add("jobs", job("", "{\"failures\":3}", each[1]))
                        .id())
                .toList();
        store.awaitEmptyOutbox();

        BullMq worker = stack.bullMq(version, "jobs").work();
        List<Run> runs = worker.finish();

        for (int i = 0; i < ids.size(); i++) {
            assertThat(runs)
                    .as(runsAndOptions[i][1])
                    .filteredOn("id", ids.get(i))
                    .hasSize(Integer.parseInt(runsAndOptions[i][0]));
        }
        assertThat(worker.errors()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "holdDelaysOver: 1m"})
    void eachIdCanBeLookedUpChangedAndCancelled(String settings) {
        RunningGateway gateway = withQueue(settings).start();
        String options = """
                {"jobId": "%s", "delay": %s, "backoff": {"type": "own", "by": {"é": [0.25, null]}}}""";
        for (String id : IDS) {
            String path = " /jobs/jobs/" + URLEncoder.encode(id, UTF_8);
            String job = job("", options.formatted(id, id.contains(":") ? "9007199254740991" : "600000.5"));
            assertThat(gateway.add("jobs", job).id()).isEqualTo(id);

            gateway.answer("PATCH" + path, "{\"priority\":3.0}");
            JsonNode found = gateway.answer("GET /jobs/jobs/" + id);
            assertThat(fields(found, "id", "name", "priority")).isEqualTo("id=\"" + id + "\" name=\"\" priority=3");
            assertThat(found.get("state").asText()).isEqualTo(settings.isEmpty() ? "delayed" : "deferred");
            gateway.answer("DELETE" + path);
            assertThat(gateway.ask("GET" + path, "").status()).isEqualTo(404);

            gateway.add("jobs", job).id();
            gateway.answer("PATCH" + path, "{\"priority\":3}");
            gateway.answer("POST" + path + "/promote", "[]");
        }

        assertThat(runsOf(stack.bullMq("jobs").work(), IDS.size()))
                .allSatisfy(run -> assertThat(run.opts().at("/backoff/by/é")).hasToString("[0.25,null]"))
                .extracting(Run::id)
                .hasSameElementsAs(IDS);
        assertThat(gateway.answer("POST /jobs/retry", "[]")).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"fallback", "always"})
    void streamsAndRedisqTakeThemToo(String outbox) {
        RunningGateway gateway = withQueue("type: redisq, outbox: " + outbox)
                .with("queues: { events: { outbox: " + outbox + " } }")
                .start();
        String jobs = array(
                jobWithId("007"),
                job("", "{\"jobId\":\"a:b:c\",\"delay\":-5}"),
                job("n", "{\"jobId\":\"-0\",\"delay\":600000.5}"));

        gateway.add("jobs", jobs).ids();
        gateway.add("events", jobs).ids();

        eventually(() -> assertThat(redis.entries("redisq:stream"))
                .containsExactly(Map.of("jobId", "007"), Map.of("jobId", "a:b:c")));
        eventually(() -> assertThat(redis.entries("events"))
                .extracting(entry -> entry.get("id"))
                .containsExactly("007", "a:b:c"));
        assertThat(gateway.answer("GET /jobs/jobs/-0").get("delay").asLong()).isEqualTo(600_001);
        assertThat(gateway.answer("GET /events/jobs/-0").get("state").asText()).isEqualTo("deferred");
        gateway.answer("DELETE /jobs/jobs/a:b:c");
    }

    @Test
    void eventsAndExpressionsMayWriteAnEmptyMapAsAList() {
        RunningGateway gateway = withQueue("")
                .with(
                        "{ clients: { tests: { publish: ['*'] } }, topics: { t: { routes: [{ queue: jobs, optsFrom: . }] } } }")
                .start();

        Reply reply =
                gateway.http().post("/v1/topics/t/events", """
                [{"data": [], "opts": [], "name": ""},
                 {"data": {"jobId": "sync:shop1:42", "delay": -1.50, "removeOnFail": []}, "opts": {"jobId": ""}}]
                """, "Authorization", "Bearer " + RunningGateway.TOKEN);

        assertThat(reply.each("status")).containsExactly("enqueued", "enqueued");
        assertThat(Jsons.parse(redis.job("jobs", "sync:shop1:42").get("opts")))
                .isEqualTo(
                        Jsons.parse("{\"jobId\":\"sync:shop1:42\",\"delay\":-1.5,\"removeOnFail\":{},\"attempts\":0}"));
    }
}
