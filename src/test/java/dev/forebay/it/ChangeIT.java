package dev.forebay.it;

import static dev.forebay.fixture.Jobs.array;
import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Changing, listing and counting jobs, in Redis and in the outbox alike. */
@OnEachOutbox
class ChangeIT extends BacklogTest {
    @Test
    @DefaultTimeouts
    void cancelReachesARowThatTheDrainHasReadAhead() {
        FaultProxy toRedis = stack.proxyTo(redis);
        RunningGateway gateway = withQueue("outbox: always")
                .redis(toRedis.url())
                .with("redis: { timeout: 5s }")
                .start();
        List<String> sent = new ArrayList<>(gateway.add("jobs", job("first")).ids());
        store.awaitEmptyOutbox();
        answer(gateway, "POST /queues/jobs/pause");
        sent.addAll(gateway.add("jobs", times(600, job("backlogged"))).ids());
        Fault firstBatch = toRedis.holdWriteOf("backlogged");
        answer(gateway, "POST /queues/jobs/resume");
        firstBatch.awaitWrite();

        gateway.answer("DELETE /jobs/jobs/" + sent.remove(550));
        firstBatch.deliver();

        store.awaitEmptyOutbox();
        assertThat(redis.waiting("jobs")).isEqualTo(sent);
    }

    @ParameterizedTest
    @CsvSource({"1, V6", "100, V6", "100, V5"})
    void changedPriorityMovesTheJob(int window, BullMq.Version version) {
        RunningGateway gateway = withQueue("maxWaiting: " + window).start();
        gateway.add(
                        "jobs",
                        array(
                                named("first", ""),
                                named("a", "priority: 5"),
                                named("b", "priority: 5"),
                                named("behind", "priority: 9"),
                                named("ahead", "priority: 9"),
                                named("plain", "priority: 9"),
                                named("demoted", "")))
                .ids();

        gateway.answer("PATCH /jobs/jobs/behind", "{\"priority\":5}");
        gateway.answer("PATCH /jobs/jobs/ahead", "{\"priority\":5,\"lifo\":true}");
        gateway.answer("PATCH /jobs/jobs/plain", "{\"priority\":0}");
        gateway.answer("PATCH /jobs/jobs/demoted", "{\"priority\":6}");

        assertThat(gateway.answer("GET /jobs/jobs/ahead").get("priority").asInt())
                .isEqualTo(5);
        assertThat(names(runsOf(stack.bullMq(version, "jobs").work(), 7)))
                .containsExactly("first", "plain", "ahead", "a", "b", "behind", "demoted");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "holdDelaysOver: 1m"})
    void promotedJobRunsNow(String settings) {
        RunningGateway gateway = withQueue(settings).start();
        BullMq worker = stack.bullMq("jobs").work();
        gateway.add("jobs", named("later", "delay: 3600000, priority: 3")).id();
        assertThat(pagesOf(gateway, "GET /jobs/jobs?state=delayed")).containsExactly("later");

        gateway.answer("POST /jobs/jobs/later/promote");

        assertThat(names(runsOf(worker, 1))).containsExactly("later");
        store.awaitEmptyOutbox();
        assertThat(gateway.ask("POST /jobs/jobs/later/promote", "").outcome()).isEqualTo("409 wrong_state");
        assertThat(gateway.ask("POST /jobs/jobs/nobody/promote", "").outcome()).isEqualTo("404 unknown_job");
    }

    @ParameterizedTest
    @EnumSource(BullMq.Version.class)
    void failedJobsAreRetriedSinglyOrByName(BullMq.Version version) {
        RunningGateway gateway = withQueue("").start();
        BullMq worker = stack.bullMq(version, "jobs").work(20);
        String failsOnce = "{\"failures\":1}";
        List<String> others =
                gateway.add("jobs", times(2, job("sms", failsOnce, "{}"))).ids();
        gateway.add("jobs", times(510, job("mail", failsOnce, "{}"))).ids();
        runsOf(worker, 512);

        assertThat(gateway.answer("POST /jobs/retry", "{\"name\":\"mail\"}").toString())
                .isEqualTo("{\"changed\":510,\"more\":false}");
        gateway.answer("POST /jobs/jobs/" + others.get(0) + "/retry");

        runsOf(worker, 1023);
        assertThat(worker.queue("getCompletedCount").asInt()).isEqualTo(511);
        JsonNode failed = gateway.answer("GET /jobs/jobs?state=failed").get("jobs");
        assertThat(failed)
                .singleElement()
                .satisfies(job -> assertThat(fields(job, "id", "reason"))
                        .isEqualTo("id=\"" + others.get(1) + "\" reason=\"failing as asked\""));
        assertThat(gateway.ask("POST /jobs/jobs/" + others.get(0) + "/retry", "")
                        .outcome())
                .isEqualTo("409 wrong_state");
    }

    @Test
    void pagesAndCountsCoverBothStores() {
        RunningGateway gateway = withQueue("maxWaiting: 5").start();
        List<String> plain = gateway.add("jobs", times(3, job("work"))).ids();
        List<String> ranked =
                gateway.add("jobs", times(8, job("work", "{\"priority\":4}"))).ids();
        gateway.add("jobs", named("later", "delay: 3600000")).id();

        for (int limit : List.of(1, 2, 5, 100)) {
            assertThat(pagesOf(gateway, "GET /jobs/jobs?limit=" + limit))
                    .containsExactlyElementsOf(
                            Stream.concat(plain.stream(), ranked.stream()).toList());
        }
        assertThat(gateway.answer("GET /jobs/counts")).isEqualTo(Jsons.parse("""
                {"waiting": 11, "active": 0, "delayed": 1, "waitingChildren": 0, "completed": 0, "failed": 0, "exact": true,
                 "priorities": [{"priority": 0, "waiting": 3, "deferred": 0}, {"priority": 4, "waiting": 8, "deferred": 6}]}"""));
    }

    @Test
    void priorityCanBeChangedOnAFullRedis() {
        RunningGateway gateway = withQueue("").start();
        gateway.add("jobs", array(named("a", "priority: 2"), named("b", "priority: 3")))
                .ids();
        redis.fillTo(105);

        gateway.answer("PATCH /jobs/jobs/b", "{\"priority\":1}");

        assertThat(redis.texts("ZRANGE", "bull:jobs:prioritized", 0, -1)).containsExactly("b", "a");
    }

    @Test
    @NeedsPostgres(NeedsPostgres.SHARED)
    void changesThatRaceTheReleaseAreNeverLost() {
        RunningGateway gateway = withQueue("maxWaiting: 1000").start();
        answer(gateway, "POST /queues/jobs/pause");
        FaultProxy network = stack.proxyTo(redis);
        RunningGateway deferring =
                withQueue("maxWaiting: 1000").redis(network.url()).start();
        cutOff(deferring, network);
        List<String> ids = deferring
                .add("jobs", times(100, job("work", "{\"priority\":9}")))
                .ids();

        Traffic changes = stack.send(4, ids.size(), n -> {
            if (n == 30) {
                answer(gateway, "POST /queues/jobs/resume");
            }
            return gateway.ask("PATCH /jobs/jobs/" + ids.get(n), "{\"priority\":2}");
        });

        assertThat(changes.finish()).allMatch(Reply::isAcknowledgement);
        store.awaitEmptyOutbox();
        assertThat(gateway.answer("GET /jobs/counts").get("priorities").toString())
                .isEqualTo("[{\"priority\":2,\"waiting\":100,\"deferred\":0}]");
    }

    @Test
    void badRequestsNameTheirFault() {
        RunningGateway gateway = withQueue("").start();
        String[][] cases = {
            {"PATCH /jobs/jobs/a", "{}", "priority is required"},
            {"PATCH /jobs/jobs/a", "{\"priority\":2097152}", "priority must be a whole number from 0 to 2097151"},
            {"PATCH /jobs/jobs/a", "{\"priority\":1,\"lifo\":1}", "lifo must be true or false"},
            {"PATCH /events/jobs/a", "{\"priority\":1}", "type bullmq"},
            {"POST /jobs/retry", "{\"nam\":\"a\"}", "nam is not a field"},
            {"GET /jobs/jobs?state=lost", "", "state must be one of waiting"},
            {"GET /jobs/jobs?after=7", "", "after must be the value of next"},
            {"GET /jobs/groups/a", "", "a queue with `groups`"},
            {"POST /jobs/jobs", named("a", "group: { id: a }"), "a queue without `groups`"}
        };
        for (String[] bad : cases) {
            Reply reply = gateway.ask(bad[0], bad[1]);
            assertThat(reply.status() + " " + reply.body()).startsWith("400").contains(bad[2]);
        }
    }
}
