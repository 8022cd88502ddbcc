package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.Http;
import dev.forebay.fixture.Mutator;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Damaged requests for every operation in the served OpenAPI document, while both stores are well. */
class MalformedRequestIT extends SharedGatewayTest {
    private static final List<String> QUEUES = List.of("fair", "jobs", "feed", "old", "chat", "small", "mail-1");
    private static final String OPTIONS = """
            {"delay": 5, "priority": 1, "attempts": 2, "backoff": {"type": "fixed", "delay": 1, "jitter": 0.5},
             "removeOnComplete": {"age": 1, "count": 1}, "keepLogs": 1, "deduplication": {"id": "d", "ttl": 1}}""";

    /** Sound bodies, by the name of their schema. */
    private static final Map<String, List<String>> BODIES = Map.ofEntries(
            entry(
                    "NewJob",
                    List.of(
                            "{'name':'n','data':{'a':1},'opts':" + OPTIONS + "}",
                            "{'name':'n','opts':{'jobId':'one','group':{'id':'acme'},'timestamp':1767323045000}}",
                            "[{'name':'n','data':[1]},{'name':'m','opts':{'priority':2,'delay':1}}]")),
            entry(
                    "NewEvent",
                    List.of(
                            "{'id':'e','name':'n','data':{'a':'a','n':2},'opts':" + OPTIONS + "}",
                            "[{'data':{'a':'a','n':2}},{'id':7,'data':{'n':4}}]")),
            entry(
                    "ReplayOrder",
                    List.of(
                            "{'source':'news','outcome':'accepted','since':'1h','until':'2999-01-02T03:04:05Z','route':'events','limit':2,'dryRun':false}")),
            entry(
                    "EraseOrder",
                    List.of(
                            "{'id':'e','type':'n','text':'a','ref':'019b7c00-0000-7000-8000-000000000000.1','after':'019b7c00-0000-7000-8000-000000000001'}")),
            entry(
                    "NewFlow",
                    List.of(
                            "{'name':'n','queueName':'jobs','prefix':'bull','data':{},'opts':{'delay':1},'children':[{'name':'m','queueName':'jobs','opts':{'failParentOnFailure':true},'children':[]}]}")),
            entry(
                    "NewScheduler",
                    List.of(
                            "{'pattern':'0 3 L * 1#2','tz':'Europe/Berlin','limit':2,'startDate':'2037-01-02','endDate':2145916800000,'template':{'name':'n','data':[1],'opts':{'priority':1}}}",
                            "{'every':'1h','offset':5,'immediately':true}")),
            entry(
                    "Ack",
                    List.of("{'receipts':['RECEIPT'],'result':{'a':1}}", "{'receipts':['RECEIPT'],'results':[1]}")),
            entry("Extend", List.of("{'receipts':['RECEIPT'],'progress':{'a':1},'log':'l'}")),
            entry("NewPriority", List.of("{'priority':2,'lifo':true}")),
            entry("TenantSecrets", List.of("{'secrets':['whsec_c2VjcmV0','whsec_b3RoZXI=']}")),
            entry(
                    "NewTenants",
                    List.of(
                            "{'tenants':[{'tenant':'a','secrets':['whsec_c2VjcmV0']},{'tenant':'b','secrets':'whsec_b3RoZXI='}]}")),
            entry("ByName", List.of("{'name':'n'}")),
            entry("WhichLetters", List.of("{'name':'n','from':'1-0','through':'2-1'}")),
            entry("Rate", List.of("{'max':5,'duration':'1s'}")),
            entry("Concurrency", List.of("{'concurrency':2}")),
            entry("Hold", List.of("{'duration':1000}")),
            entry("Start", List.of("{'from':'2026-01-02T03:04:05Z'}")),
            entry("NewLease", List.of("{'max':1,'wait':'0ms'}")),
            entry("NewJobLease", List.of("{'max':1,'wait':'0ms','children':true}")),
            entry("Receipts", List.of("{'receipts':['RECEIPT']}")),
            entry("Nack", List.of("{'receipts':['RECEIPT'],'error':'e','delay':'1s'}")),
            entry("GiveUp", List.of("{'receipts':['RECEIPT'],'error':'e'}")),
            entry(
                    "LocalTarget",
                    List.of("{'job':'RECEIPT','to':'http://localhost:3000/a?b=c','secret':'s','asJob':false}")),
            entry(
                    "NewSplit",
                    List.of("{'queue':'jobs','match':{'a':'^b{1,2}'},'when':'.c > 1','mirror':false,'lease':'1s'}")));

    /** Sound values of query parameters and headers. */
    private static final Map<String, String> VALUES = Map.ofEntries(
            entry("queue", "small"),
            entry("id", "one"),
            entry("name", "n"),
            entry("reason", "backlog"),
            entry("before", "2026-01-02T03:04:05Z"),
            entry("asOf", "2026-01-02T03:04:05.678901Z"),
            entry("from", "1-0"),
            entry("through", "2-1"),
            entry("source", "news"),
            entry("tenant", "acme"),
            entry("group", "acme"),
            entry("search", "a"),
            entry("who", "tests"),
            entry("action", "cancelJob"),
            entry("outcome", "accepted"),
            entry("ref", "019b7c00-0000-7000-8000-000000000000.1"),
            entry("type", "n"),
            entry("since", "2026-01-02"),
            entry("until", "1s"),
            entry("text", "a"),
            entry("finished", "true"),
            entry("child", "true"),
            entry("wait", "0ms"),
            entry("raw", "true"),
            entry("limit", "10"),
            entry("force", "true"),
            entry("now", "true"),
            entry("hub.mode", "subscribe"),
            entry("hub.verify_token", "v"),
            entry("hub.challenge", "1"),
            entry("WebHook-Request-Origin", "example.com"),
            entry("Idempotency-Key", "\"key-1\""),
            entry("traceparent", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"));

    record Operation(
            String id, String method, String path, boolean admin, List<JsonNode> parameters, List<String> bodies) {
        boolean isOfAWorker() {
            return path.matches(".*queue}/(lease|ack|nack|give-up|extend)");
        }

        boolean isInASplit() {
            return path.matches(".*/splits/.id./(lease|ack|nack|give-up|extend|request)");
        }

        @Override
        public String toString() {
            return id;
        }
    }

    private int logged;
    private String mirror;

    @Override
    void configure(GatewaySetup setup) {
        setup.with("""
                admin: { token: operator }
                history: {}
                secretsKey: MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIzNDU2Nzg5MDE=
                redis: { timeout: 5s }
                postgres: { timeout: 10s }
                queues:
                  fair: { maxWaiting: 1, groups: {} }
                  feed: { type: stream }
                  old: { type: redisq, layout: priority }
                  chat: { type: pubsub }
                  small: { maxJobSize: 1 }
                  "mail-*": { outbox: always }
                  afterwards: {}
                  tasks: {}
                clients: { tests: { manage: ["*"], publish: [news, even], consume: [feed, tasks], split: [jobs, tasks] } }
                topics:
                  even: { schema: '{"items": {"multipleOf": 2}}', routes: [{ queue: afterwards }] }
                  news:
                    schema: '{"properties": {"n": {"multipleOf": 2}, "a": {"pattern": "a"}}}'
                    routes:
                      - { queue: events, match: { a: a } }
                      - { queue: mail-news, when: ".n > 0", optsFrom: "{ priority: .n }", data: "{ a }" }
                sources:
                  task: { provider: github, secrets: [the-webhook-secret], routes: [{ queue: tasks }] }
                  large: { provider: none, methods: [PUT, PATCH], routes: [{ queue: small }] }
                  meta: { provider: meta, secrets: [s], verifyToken: v, routes: [{ queue: events }] }
                  shops: { provider: standard-webhooks, tenants: true, routes: [{ queue: events }] }
                  cloud: { provider: cloudevents, secrets: [s], routes: [{ queue: events }] }
                """);
    }

    @AfterEach
    void theGatewayStillTakesAJob() {
        assertThat(gateway.add("afterwards", job("work")).outcome()).isEqualTo("201 enqueued");
        String news = gateway.log().substring(logged);
        logged += news.length();
        assertThat(news.lines()).noneMatch(line -> line.startsWith("ERROR"));
    }

    @ParameterizedTest
    @MethodSource("operations")
    void noReplyBlamesTheServer(Operation operation) throws IOException {
        Http port = operation.admin() ? gateway.admin() : gateway.http();
        Draft sound = new Draft(operation, prepareFor(operation), mirror);
        // So the damage is all that stands between a request and its handler.
        assertThat(sound.request().sendTo(port)).as("%s", sound.request()).isIn(200, 201, 202, 404, 409);

        int tries =
                4 + 3 * operation.parameters().size() + 12 * operation.bodies().size();
        Mutator.check(
                operation.id(),
                tries,
                mutator -> new Draft(operation, sound.receipt, mirror).damaged(mutator),
                request -> request.sendTo(port));
    }

    @Test
    void aBrokenEscapeInAnOperatorsQueryIsABadRequest() throws IOException {
        Map<String, String> headers = Map.of("Authorization", "Bearer operator");

        assertThat(new RawRequest("GET", "/admin/v1/outbox?name=100%", headers, new byte[0]).sendTo(gateway.admin()))
                .isEqualTo(400);
    }

    @ParameterizedTest
    @MethodSource
    void aNumberOutOfRangeDoesNotReachATopicsSchema(String number) {
        assertThat(publishEven("2e307").outcome()).isEqualTo("201 enqueued");
        assertThat(publishEven(number).outcome()).isEqualTo("400 schema_violation");
        assertThat(publishEven(number).body()).contains("too large or too small");
    }

    static List<String> aNumberOutOfRangeDoesNotReachATopicsSchema() {
        return List.of("2e308", "2e-1001", "2e-99999999", "0e99999999", "2e2147483647", "2".repeat(400));
    }

    private Reply publishEven(String number) {
        return gateway.http()
                .post(
                        "/v1/topics/even/events",
                        "{\"data\":[" + number + "]}",
                        "Authorization",
                        "Bearer " + RunningGateway.TOKEN);
    }

    Stream<Operation> operations() {
        List<Operation> operations = new ArrayList<>();
        gateway.http()
                .get("/openapi.json")
                .json()
                .get("paths")
                .forEachEntry((path, item) -> item.forEachEntry((method, operation) -> {
                    if (operation.has("operationId")) {
                        String schema = operation
                                .at("/requestBody/content/application~1json/schema")
                                .findPath("$ref")
                                .asText();
                        operations.add(new Operation(
                                operation.get("operationId").asText(),
                                method.toUpperCase(Locale.ROOT),
                                path,
                                item.path("servers").toString().contains(":8471"),
                                Stream.concat(
                                                item.path("parameters").valueStream(),
                                                operation.path("parameters").valueStream())
                                        .toList(),
                                schema.isEmpty() ? List.of() : BODIES.get(schema.replaceFirst(".*/", ""))));
                    }
                }));
        return operations.stream();
    }

    /** Makes what the operation acts on. Gives a live receipt, where there is a use for one. */
    private String prepareFor(Operation operation) {
        if (operation.path().contains("/consumer-groups/")) {
            gateway.ask("DELETE /feed/consumer-groups/acme", "");
            gateway.add("feed", job("n"));
            return gateway.answer("POST /feed/consumer-groups/acme/lease")
                    .findPath("receipt")
                    .asText();
        }
        if (operation.isInASplit()) {
            if (mirror == null) {
                mirror = gateway.post("/v1/splits", "{\"queue\":\"tasks\",\"mirror\":true,\"lease\":\"1h\"}")
                        .json()
                        .get("id")
                        .asText();
            }
            GitHub.push(gateway, "task", "{}");
            return gateway.post("/v1/splits/" + mirror + "/lease", "{}")
                    .json()
                    .findPath(operation.path().endsWith("request") ? "id" : "receipt")
                    .asText();
        }
        if (operation.isOfAWorker()) {
            gateway.add("tasks", job("n"));
            return gateway.answer("POST /tasks/lease").findPath("receipt").asText();
        }
        if (operation.admin()) {
            gateway.http().post("/hooks/large", "{}");
        }
        gateway.add("fair", job("n", "{\"jobId\":\"one\",\"delay\":600000,\"group\":{\"id\":\"acme\"}}"));
        return "";
    }

    /** A request in parts, so that damage can go into one of them and leave the rest readable. */
    private static final class Draft {
        private final Operation operation;
        private final String receipt;
        private final Map<String, String> inPath = new LinkedHashMap<>();
        private final Map<String, String> inQuery = new LinkedHashMap<>();
        private final Map<String, String> headers = new HashMap<>();

        Draft(Operation operation, String receipt, String mirror) {
            this.operation = operation;
            this.receipt = receipt;
            headers.put("Authorization", "Bearer " + (operation.admin() ? "operator" : RunningGateway.TOKEN));
            headers.put("Content-Type", "application/json");
            for (JsonNode parameter : operation.parameters()) {
                String name = parameter.get("name").asText();
                switch (parameter.get("in").asText()) {
                    case "path" ->
                        inPath.put(
                                name,
                                operation.isInASplit() ? mirror : operation.isOfAWorker() ? "tasks" : pathValue(name));
                    case "query" -> inQuery.put(name, value(name, parameter));
                    default -> headers.put(name, value(name, parameter));
                }
            }
            if (inQuery.containsKey("after") && operation.path().contains("/outbox")) {
                inQuery.put("after", cursor("1:small"));
            } else if (operation.path().contains("/schedulers")) {
                inQuery.replace("after", "1");
            } else if (operation.path().contains("/tenants")) {
                inQuery.replace("after", cursor("a"));
            }
        }

        RawRequest request() {
            String target = operation.path();
            for (Map.Entry<String, String> value : inPath.entrySet()) {
                target = target.replace("{" + value.getKey() + "}", escaped(value.getValue()));
            }
            String query = inQuery.entrySet().stream()
                    .map(value -> value.getKey() + "=" + escaped(value.getValue()))
                    .collect(Collectors.joining("&"));
            String body = operation.bodies().isEmpty()
                    ? ""
                    : filled(operation.bodies().get(0));
            return new RawRequest(
                    operation.method(), target + (query.isEmpty() ? "" : "?" + query), headers, body.getBytes(UTF_8));
        }

        RawRequest damaged(Mutator mutator) {
            // A repeated key would keep a job from the stores.
            headers.computeIfPresent("Idempotency-Key", (name, key) -> mutator.oneIn(4) ? key : null);
            if (!operation.admin() && mutator.oneIn(operation.id().equals("addJobs") ? 2 : 5)) {
                inPath.replace("queue", mutator.oneOf(QUEUES));
            }
            if (!operation.bodies().isEmpty() && !mutator.oneIn(3)) {
                return request().withBody(mutator.json(filled(mutator.oneOf(operation.bodies()))));
            }
            Map<String, String> values = inQuery.isEmpty() || mutator.oneIn(4) ? inPath : inQuery;
            if (values.isEmpty() || mutator.oneIn(3)) {
                RawRequest request = request();
                return mutator.oneOf(List.of(
                        request.withDamagedHeader(mutator),
                        request.at(mutator.text(request.target())),
                        request.at(request.target() + "?a=" + mutator.text("%C3%A9"))));
            }
            String name = mutator.oneOf(List.copyOf(values.keySet()));
            boolean insideCursor = name.equals("after") && operation.admin() && mutator.oneIn(2);
            values.put(name, insideCursor ? cursor(mutator.text("1:small")) : mutator.text(values.get(name)));
            return request();
        }

        private String pathValue(String name) {
            String path = operation.path();
            return switch (name) {
                case "source" ->
                    path.contains("tenant")
                            ? "shops"
                            : Map.of("GET", "meta", "OPTIONS", "cloud").getOrDefault(operation.method(), "large");
                case "queue" ->
                    path.contains("/consumer-groups")
                            ? "feed"
                            : operation.admin() && !path.contains("/jobs") ? "small" : "fair";
                case "topic" -> "news";
                case "group" -> "acme";
                case "seq" -> "1";
                // A webhook for a tenant that has been added would need its signature.
                case "tenant" -> operation.admin() ? "acme" : "nobody";
                default -> VALUES.get(name);
            };
        }

        private String value(String name, JsonNode parameter) {
            return switch (name) {
                case "state" -> operation.admin() ? "parked" : "waiting";
                case "after" ->
                    operation.path().endsWith("/jobs")
                            ? "r1"
                            : operation.id().matches("listEvents|listAudit") ? VALUES.get("ref") : "1-0";
                default -> Objects.requireNonNull(VALUES.get(name), () -> "no sound value for " + parameter);
            };
        }

        private String filled(String body) {
            return body.replace('\'', '"').replace("RECEIPT", receipt);
        }

        private static String cursor(String key) {
            return Base64.getUrlEncoder().withoutPadding().encodeToString(key.getBytes(UTF_8));
        }

        private static String escaped(String value) {
            return URLEncoder.encode(value, UTF_8).replace("+", "%20");
        }
    }
}
