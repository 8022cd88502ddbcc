package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Jobs.times;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Labelled;
import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.PushEndpoint;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.http.api.Problem;
import dev.forebay.job.Reason;
import dev.forebay.job.Status;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Calls every operation of the served OpenAPI document, and checks the real replies against it. */
@DefaultTimeouts
class OpenApiIT extends IntegrationTest {
    private static final String[] CLIENT = {"Authorization", "Bearer " + RunningGateway.TOKEN};
    private static final String[] OPERATOR = {"Authorization", "Bearer operator"};
    private static final String EVERY_OPTION = """
            {"jobId": "full", "delay": 600000, "priority": 1, "lifo": false, "attempts": 2, "keepLogs": 1,
             "backoff": {"type": "fixed", "delay": 1, "jitter": 0.5}, "removeOnComplete": {"age": 1, "count": 1},
             "removeOnFail": true, "stackTraceLimit": 1, "sizeLimit": 100, "deduplication": {"id": "d", "ttl": 1},
             "telemetry": {"omitContext": true}}""";

    private FaultProxy toRedis;
    private RunningGateway gateway;
    private ApiContract api;

    @Test
    void everyOperationAnswersAsDescribed() {
        toRedis = stack.proxyTo(redis);
        gateway = stack.gateway()
                .redis(toRedis.url())
                .with("""
                admin: { token: operator }
                history: {}
                secretsKey: MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIzNDU2Nzg5MDE=
                redis: { timeout: 5s }
                postgres: { timeout: 10s }
                queues:
                  small: { maxJobSize: 1 }
                  live: { outbox: never }
                  chat: { type: pubsub }
                  fair: { maxWaiting: 1, groups: {} }
                  feed: { type: stream }
                  tasks: {}
                  pushed: { push: { url: '%s' } }
                clients: { tests: { manage: [jobs, fair, tasks], publish: [news], consume: [feed, tasks], split: [tasks] } }
                topics: { news: { routes: [{ queue: events, when: .a }, { queue: chat, when: .a }] } }
                sources:
                  other: { provider: none, methods: [PUT, PATCH], routes: [{ queue: events }] }
                  large: { provider: none, routes: [{ queue: small }] }
                  live: { provider: none, routes: [{ queue: live }] }
                  slow: { provider: none, rateLimit: { max: 1, duration: 1d }, routes: [{ queue: events }] }
                  meta: { provider: meta, secrets: [s], verifyToken: v, routes: [{ queue: events }] }
                  shops: { provider: token, tenants: true, routes: [{ queue: events }] }
                  cloud: { provider: cloudevents, secrets: [s], routes: [{ queue: events }] }
                """.formatted(PushEndpoint.create(stack).url()))
                .start();
        api = new ApiContract(gateway);

        askProbes();
        sendWebhooks();
        addAndManageJobs();
        manageABacklog();
        consume();
        workAndSchedule();
        publishAndSplit();
        operateTheOutbox();
        manageTenants();
        useHistory();
        askWithRedisDown();

        assertThat(api.operationsThatNeverSucceeded()).isEmpty();
        assertLists("Status", Status.values());
        assertLists("Reason", Reason.values());
        assertLists("ProblemCode", Problem.Code.values());
    }

    private void askProbes() {
        for (String probe : List.of("describe", "liveness", "readiness", "metrics")) {
            api.call(200, probe, "", "");
        }
        assertThat(gateway.admin().get("/openapi.json").body())
                .isEqualTo(gateway.http().get("/openapi.json").body());
    }

    private void sendWebhooks() {
        api.call(200, "receiveWebhook", "slow", "{}");
        api.call(429, "receiveWebhook", "slow", "{}");
        api.call(401, "receiveWebhook", "github", "{}");
        api.call(404, "receiveWebhook", "nobody", "{}");
        api.call(200, "receiveWebhookByPut", "other", "{}");
        api.call(200, "receiveWebhookByPatch", "other", "{}");
        api.call(200, "answerProbe", "other", "");
        api.call(200, "answerChallenge", "meta?hub.mode=subscribe&hub.verify_token=v&hub.challenge=1", "");
        api.call(403, "answerChallenge", "meta?hub.mode=subscribe&hub.verify_token=x&hub.challenge=1", "");
        api.call(405, "answerChallenge", "github", "");
        api.call(200, "consentToCloudEvents", "cloud", "", "WebHook-Request-Origin", "sender.example.com");
    }

    private void addAndManageJobs() {
        String done = api.call(201, "addJobs", "jobs", "[" + job("work") + "]", CLIENT)
                .id();
        api.call(201, "addJobs", "jobs", job("work", EVERY_OPTION), CLIENT);
        api.call(200, "addJobs", "jobs", job("work", EVERY_OPTION), CLIENT);
        api.call(400, "addJobs", "jobs", "{}", CLIENT);
        api.call(401, "addJobs", "jobs", job("work"));
        api.call(413, "addJobs", "small", job("work"), CLIENT);
        api.call(200, "findJob", "jobs full", "", CLIENT);
        api.call(200, "cancelJob", "jobs full", "", CLIENT);
        api.call(404, "findJob", "jobs full", "", CLIENT);
        api.call(403, "findJob", "events any", "", CLIENT);
        stack.bullMq("jobs").work().finish();
        api.call(200, "findJob", "jobs " + done, "", CLIENT);
        api.call(409, "cancelJob", "jobs " + done, "", CLIENT);
        api.call(200, "cancelJob", "jobs " + done + "?finished=true", "", CLIENT);
    }

    private void manageABacklog() {
        String failed = api.call(201, "addJobs", "jobs", job("work", "{\"failures\":1}", "{}"), CLIENT)
                .id();
        eventually(() -> api.call(200, "retryJob", "jobs " + failed, "", CLIENT));
        api.call(200, "retryJobs", "jobs", "{\"name\":\"none\"}", CLIENT);

        api.call(200, "holdGroup", "fair acme", "{\"duration\":\"1h\"}", CLIENT);
        String later = "fair "
                + api.call(
                                202,
                                "addJobs",
                                "fair",
                                job("work", "{\"group\":{\"id\":\"acme\"},\"delay\":600000}"),
                                CLIENT)
                        .id();
        api.call(200, "promoteJob", later, "", CLIENT);
        api.call(409, "promoteJob", later, "", CLIENT);
        api.call(200, "setPriority", later, "{\"priority\":2,\"lifo\":true}", CLIENT);
        api.call(200, "editPriority", later, "{\"priority\":3}", OPERATOR);
        api.call(200, "inspectJob", later, "", OPERATOR);
        api.call(200, "setRateLimit", "fair acme", "{\"max\":1,\"duration\":1000}", CLIENT);
        eventually(() ->
                assertThat(api.call(200, "status", "", "", OPERATOR).body()).contains("acme"));
        api.call(200, "listJobs", "fair?state=waiting", "", CLIENT);
        api.call(200, "countJobs", "fair", "", CLIENT);
        api.call(200, "listGroups", "fair", "", CLIENT);
        api.call(400, "listGroups", "jobs", "", CLIENT);
        api.call(200, "describeGroup", "fair acme", "", CLIENT);
        api.call(200, "listGroupJobs", "fair acme", "", CLIENT);
        api.call(200, "resetRateLimit", "fair acme", "", CLIENT);
        api.call(200, "setConcurrency", "fair acme", "{\"concurrency\":2}", CLIENT);
        api.call(200, "describeGroup", "fair acme", "", CLIENT);
        api.call(200, "resetConcurrency", "fair acme", "", CLIENT);
        api.call(200, "endHold", "fair acme", "", CLIENT);
    }

    private void consume() {
        String group = "feed readers";
        api.call(200, "createConsumerGroup", group, "{\"from\":\"now\"}", CLIENT);
        api.call(201, "addJobs", "feed", times(3, job("work")), CLIENT);
        List<String> receipts = api
                .call(200, "leaseEvents", group, "{\"max\":3,\"wait\":\"1s\"}", CLIENT)
                .json()
                .findValuesAsText("receipt")
                .stream()
                .map(receipt -> "{\"receipts\":[\"" + receipt + "\"]}")
                .toList();
        api.call(200, "extendLeases", group, receipts.get(0), CLIENT);
        api.call(200, "ackEvents", group, receipts.get(0), CLIENT);
        api.call(200, "nackEvents", group, receipts.get(1), CLIENT);
        api.call(200, "giveUpEvents", group, receipts.get(2), CLIENT);
        api.call(200, "status", "", "", OPERATOR);
        api.call(200, "listDeadLetters", group, "", CLIENT);
        String entry = api.call(200, "inspectLetters", group, "", OPERATOR)
                .json()
                .get("last")
                .asText();
        api.call(400, "discardLetters", group + "?through=", "", OPERATOR);
        api.call(400, "retryLetters", group, "{\"through\":null}", OPERATOR);
        api.call(400, "discardLetters", group + "?from=1", "", OPERATOR);
        api.call(200, "retryLetters", group, "{\"from\":\"0-0\",\"through\":\"1-0\"}", OPERATOR);
        api.call(200, "discardLetters", group + "?name=other&through=" + entry, "", OPERATOR);
        api.call(200, "retryDeadLetters", group, "{}", CLIENT);
        api.call(200, "discardDeadLetters", group + "?name=work", "", CLIENT);
        api.call(200, "rewindConsumerGroup", group, "{\"from\":\"beginning\"}", CLIENT);
        api.call(200, "listConsumerGroups", "feed", "", CLIENT);
        api.call(200, "describeConsumerGroup", group, "", CLIENT);
        api.call(200, "deleteConsumerGroup", group, "", CLIENT);
        api.call(404, "describeConsumerGroup", group, "", CLIENT);
    }

    private void workAndSchedule() {
        String child = "{\"name\":\"part\",\"queueName\":\"tasks\"}";
        String flow = "{\"name\":\"whole\",\"queueName\":\"tasks\",\"children\":[" + child + "]}";
        String root = api.call(201, "addFlow", "", flow, CLIENT).id();
        api.call(400, "addFlow", "", flow.replace("tasks", "feed"), CLIENT);
        String receipts = leaseTask();
        api.call(200, "extendJobs", "tasks", receipts + ",\"progress\":50,\"log\":\"half\"}", CLIENT);
        api.call(200, "ackJobs", "tasks", receipts + ",\"result\":1}", CLIENT);
        api.call(200, "nackJobs", "tasks", leaseTask() + ",\"error\":\"no\"}", CLIENT);
        api.call(200, "giveUpJobs", "tasks", receipts + "}", CLIENT);
        api.call(200, "findJob", "tasks " + root + "?wait=1s", "", CLIENT);
        api.call(201, "addJobs", "tasks?wait=1ms", job("work"), CLIENT);
        api.call(200, "countJobs", "tasks", "", CLIENT);

        api.call(
                200,
                "upsertScheduler",
                "tasks tick",
                "{\"every\":1000,\"limit\":2,\"template\":{\"opts\":{\"attempts\":2}}}",
                CLIENT);
        api.call(200, "findScheduler", "tasks tick", "", CLIENT);
        api.call(200, "listSchedulers", "tasks", "", CLIENT);
        api.call(200, "removeScheduler", "tasks tick", "", CLIENT);
        api.call(404, "findScheduler", "tasks tick", "", CLIENT);
    }

    /** Gives the start of a body with the receipt. */
    private String leaseTask() {
        return "{\"receipts\":["
                + api.call(200, "leaseJobs", "tasks", "{}", CLIENT).json().findValue("receipt") + "]";
    }

    private void publishAndSplit() {
        api.call(201, "publishEvents", "news", "[{\"data\":{\"a\":1},\"id\":\"e\"},{\"data\":{}}]", CLIENT);
        api.call(404, "publishEvents", "nothing", "{}", CLIENT);
        String split = "{\"queue\":\"jobs\",\"match\":{\"a\":\"b\"},\"when\":\".c\",\"lease\":\"1h\"}";
        String id =
                api.call(200, "openSplit", "", split, OPERATOR).json().get("id").asText();
        api.call(200, "listSplits", "", "", OPERATOR);
        api.call(200, "renewSplit", id, "", OPERATOR);
        api.call(200, "endSplit", id, "", OPERATOR);
        api.call(409, "renewSplit", id, "", OPERATOR);
        api.call(200, "resumeSplit", id, "", OPERATOR);

        String mirror = "{\"queue\":\"tasks\",\"mirror\":true,\"lease\":\"1h\"}";
        String own = api.call(200, "openOwnSplit", "", mirror, CLIENT)
                .json()
                .get("id")
                .asText();
        String target = "{\"job\":\"" + gateway.add("tasks", job("work")).id() + "\",\"to\":\"http://localhost\"}";
        Map.of("Split", OPERATOR, "OwnSplit", CLIENT).forEach((whose, caller) -> {
            api.call(200, "leaseIn" + whose, own, "{}", caller);
            api.call(200, "requestOf" + whose, own, target, caller);
            for (String action : List.of("ack", "nack", "giveUp", "extend")) {
                api.call(200, action + "In" + whose, own, "{\"receipts\":[]}", caller);
            }
        });
        api.call(200, "listOwnSplits", "", "", CLIENT);
        api.call(200, "renewOwnSplit", own, "", CLIENT);
        api.call(404, "endOwnSplit", id, "", CLIENT);
        api.call(200, "endOwnSplit", own, "", CLIENT);
        api.call(200, "resumeOwnSplit", own, "", CLIENT);
    }

    private void manageTenants() {
        api.call(200, "setTenant", "shops acme", "{\"secrets\":[\"s\"]}", OPERATOR);
        api.call(200, "setTenants", "shops", "{\"tenants\":[{\"tenant\":\"b\",\"secrets\":[\"t\"]}]}", OPERATOR);
        api.call(200, "receiveTenantWebhook", "shops acme", "{}", "Authorization", "Bearer s");
        api.call(404, "receiveTenantWebhook", "shops nobody", "{}");
        api.call(200, "listTenants", "shops?limit=1", "", OPERATOR);
        api.call(200, "showTenant", "shops acme", "", OPERATOR);
        api.call(200, "reencryptTenants", "", "", OPERATOR);
        api.call(200, "removeTenant", "shops b", "", OPERATOR);
        api.call(404, "removeTenant", "shops b", "", OPERATOR);
    }

    private void useHistory() {
        api.call(200, "listEvents", "?since=1h", "", OPERATOR)
                .json()
                .findValuesAsText("ref")
                .forEach(ref -> api.call(200, "showEvent", ref, "", OPERATOR));
        api.call(404, "showEvent", "evt_1", "", OPERATOR);
        api.call(200, "replayEvents", "", "{\"source\":\"news\",\"route\":\"events\",\"limit\":1}", OPERATOR);
        api.call(400, "eraseEvents", "", "{}", OPERATOR);
        api.call(200, "eraseEvents", "", "{\"source\":\"news\"}", OPERATOR);
    }

    private void operateTheOutbox() {
        api.call(200, "pauseDrain", "small", "", OPERATOR);
        for (int i = 0; i < 3; i++) {
            api.call(200, "receiveWebhook", "large", "{}");
        }
        JsonNode page =
                api.call(200, "listRows", "?state=parked&limit=2", "", OPERATOR).json();
        String first = "small " + page.at("/rows/0/seq").asText();
        String second = "small " + page.at("/rows/1/seq").asText();
        api.call(400, "listRows", "?state=lost", "", OPERATOR);
        api.call(200, "countRows", "?queue=small", "", OPERATOR);
        api.call(409, "discardRow", first + "?state=pending", "", OPERATOR);
        api.call(200, "exportRows", "?queue=small", "", OPERATOR);
        api.call(200, "inspectRow", first, "", OPERATOR);
        api.call(200, "discardRow", first, "", OPERATOR);
        api.call(404, "inspectRow", first, "", OPERATOR);
        api.call(200, "retryRow", second, "", OPERATOR);
        api.call(400, "discardRows", "", "", OPERATOR);
        api.call(200, "discardRows", "?queue=small&state=parked", "", OPERATOR);
        api.call(200, "retryRows", "?queue=small&state=parked", "", OPERATOR);
        api.call(200, "resumeDrain", "small", "", OPERATOR);
        api.call(200, "adoptBacklog", "small", "", OPERATOR);
        api.call(200, "flushQueue", "small", "", OPERATOR);
        api.call(401, "status", "", "");
        api.call(200, "whoAmI", "", "", OPERATOR);
        api.call(200, "listAudit", "?since=1h", "", OPERATOR);
        eventually(() ->
                assertThat(api.call(200, "status", "", "", OPERATOR).body()).contains("\"waiting\"", "\"length\""));
    }

    private void askWithRedisDown() {
        cutOff(gateway, toRedis);
        String id = api.call(202, "addJobs", "jobs", job("work"), CLIENT).id();
        api.call(200, "findJob", "jobs " + id, "", CLIENT);
        api.call(503, "findJob", "jobs other", "", CLIENT);
        api.call(503, "addJobs", "live", job("work"), CLIENT);
        api.call(503, "receiveWebhook", "live", "{}");
        api.call(200, "status", "", "", OPERATOR);
    }

    private void assertLists(String schema, Labelled[] values) {
        assertThat(api.schema(schema).get("enum").valueStream().map(JsonNode::asText))
                .as(schema)
                .hasSameElementsAs(Stream.of(values).map(Labelled::label).toList());
    }
}
