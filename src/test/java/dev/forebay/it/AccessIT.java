package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Labelled;
import dev.forebay.base.Texts;
import dev.forebay.config.AdminConfig.Role;
import dev.forebay.config.ClientConfig.Right;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tries every operation of the served OpenAPI document with every role and every right. */
class AccessIT extends RolesTest {
    /** It is in every payload, and in whatever can quote one. */
    private static final String MARKER = "zq7marker";

    private static final String DATA = "{\"card\":\"" + MARKER + "\"}";
    private static final String SECRET = "secret-" + MARKER;
    private static final Map<Role, String> USER_OF =
            Map.of(Role.VIEWER, "vera", Role.OPERATOR, "otto", Role.ADMIN, "ada");

    private static final List<String> OPEN = Texts.words("""
            receiveWebhook receiveWebhookByPut receiveWebhookByPatch receiveTenantWebhook answerProbe answerChallenge
            consentToCloudEvents describe liveness readiness metrics""");
    private static final List<String> UNAUDITED = Texts.words("""
            addJobs addFlow publishEvents leaseEvents ackEvents nackEvents giveUpEvents extendLeases renewSplit
            leaseJobs ackJobs nackJobs giveUpJobs extendJobs renewOwnSplit leaseInSplit ackInSplit nackInSplit
            giveUpInSplit extendInSplit requestOfSplit leaseInOwnSplit ackInOwnSplit nackInOwnSplit giveUpInOwnSplit
            extendInOwnSplit requestOfOwnSplit""");
    private static final List<String> WITH_PAYLOADS =
            Texts.words("status exportRows inspectRow inspectJob inspectLetters listSplits showEvent");

    /** @param grants the role, or the rights, that its {@code security} names */
    private record Operation(String id, String method, String path, boolean isAdmin, List<String> grants) {
        boolean reads() {
            return method.equals("GET");
        }

        boolean isOfAClientsSplits() {
            return path.startsWith("/v1/splits");
        }

        boolean isFor(Labelled held) {
            return held instanceof Role role
                    ? role.includes(Role.valueOf(grants.get(0).toUpperCase(Locale.ROOT)))
                    : grants.contains(held.label());
        }
    }

    /** The target has the path's parameters, separated by spaces, and then any query. */
    private record Request(String target, String body) {
        Request(String target) {
            this(target, "");
        }
    }

    private RunningGateway gateway;
    private int made;
    private String mirror;

    @Test
    void everyOperationSaysWhomItIsFor() {
        start();
        Map<String, Operation> all = operations();

        assertThat(all.values())
                .filteredOn(operation -> operation.grants.isEmpty())
                .map(Operation::id)
                .hasSameElementsAs(OPEN);
        for (Operation operation : guarded()) {
            Labelled[] known = operation.isAdmin ? Role.values() : Right.values();
            assertThat(operation.grants)
                    .as(operation.id)
                    .isSubsetOf(Stream.of(known).map(Labelled::label).toList());
            if (operation.isOfAClientsSplits()) {
                assertThat(operation.grants).as(operation.id).containsExactly("split");
            } else if (operation.reads()) {
                assertThat(operation.grants)
                        .as(operation.id)
                        .containsAnyOf("read", operation.id.equals("exportRows") ? "operator" : "viewer");
            } else if (operation.path.matches(".*/(erase|tenants).*")) {
                assertThat(operation.grants).as(operation.id).containsExactly("admin");
            } else {
                assertThat(operation.grants).as(operation.id).doesNotContain("read", "viewer");
            }
        }
    }

    @Test
    void everyOperationIsRefusedToAllOthers() {
        start();
        for (Operation operation : guarded()) {
            Request request = soundRequestFor(operation);
            List<JsonNode> before = audit(gateway, "limit=1");
            for (Labelled held : operation.isAdmin ? Role.values() : Right.values()) {
                if (!operation.isFor(held)) {
                    Reply reply = send(operation, request, tokenOf(held));
                    assertThat(reply.outcome())
                            .as("%s for %s", operation.id, held)
                            .isEqualTo("403 forbidden");
                    assertThat(reply.body()).containsAnyOf(operation.grants.toArray(String[]::new));
                }
            }
            String ofTheOtherPort = operation.isAdmin ? RunningGateway.TOKEN : ADMIN_TOKEN;
            assertThat(send(operation, request, ofTheOtherPort).outcome())
                    .as(operation.id)
                    .isEqualTo("401 unauthorized");
            if (!operation.isAdmin) {
                assertThat(send(operation, request, "elsewhere-token").outcome())
                        .as(operation.id)
                        .isEqualTo("403 forbidden");
            }
            assertThat(audit(gateway, "limit=1")).as(operation.id).isEqualTo(before);
        }
    }

    @Test
    void everyOperationWorksForItsOwnAndEachChangeIsRecorded() {
        start();
        for (Operation operation : guarded()) {
            for (Labelled held : operation.isAdmin ? Role.values() : Right.values()) {
                if (operation.isFor(held)) {
                    Reply reply = send(operation, soundRequestFor(operation), tokenOf(held));
                    assertThat(reply.isAcknowledgement())
                            .as("%s for %s gives %s", operation.id, held, reply.body())
                            .isTrue();
                    String expected = String.join(
                            " ", nameOf(held), operation.isAdmin ? "admin" : "public", operation.id, "done");
                    assertThat(audit(gateway, "ref=" + reply.header("Forebay-Request-Id")))
                            .as(operation.id)
                            .map(record -> String.join(
                                    " ",
                                    Stream.of("who", "port", "action", "outcome")
                                            .map(field -> record.get(field).asText())
                                            .toList()))
                            .isEqualTo(
                                    operation.reads() || UNAUDITED.contains(operation.id)
                                            ? List.of()
                                            : List.of(expected));
                }
            }
        }
        assertThat(texts(audit(gateway, "action=setTenants").get(0).get("ids"))).containsExactly("acme");
        assertThat(postgres.texts("SELECT record::text FROM forebay.audit"))
                .isNotEmpty()
                .noneMatch(record -> record.contains(MARKER));
        assertThat(gateway.log().lines().filter(line -> line.contains("\"action\"")))
                .isNotEmpty()
                .noneMatch(line -> line.contains(MARKER));
    }

    @Test
    void noReplyToAViewerHasAPayload() {
        start();
        ApiContract api = new ApiContract(gateway);
        Map<Operation, Request> reads = new HashMap<>();
        guarded().stream()
                .filter(operation -> operation.isAdmin && operation.reads())
                .forEach(operation -> reads.put(operation, soundRequestFor(operation)));
        gateway.http().post("/hooks/notion", "{\"verification_token\":\"" + MARKER + "\"}");
        gateway.http().post("/v1/topics/strict/events", "{\"data\":{\"" + MARKER + "\":1}}", bearer("publish-token"));
        gateway.add("jobs", "{\"name\":\"n\",\"" + MARKER + "\":1}");
        eventually(
                () -> assertThat(answer(gateway, "GET /status").get("splits")).isNotEmpty());
        assertThat(answer(gateway, "GET /status").get("findings"))
                .filteredOn(finding -> finding.get("cause").asText().contains(MARKER))
                .map(finding -> finding.get("code").asText())
                .containsExactlyInAnyOrder("handshake_token", "schema_violation", "invalid_job");

        Set<String> withPayloads = new HashSet<>();
        reads.forEach((operation, request) -> {
            boolean hasPayload = send(operation, request, "otto-token").body().contains(MARKER);
            if (hasPayload) {
                withPayloads.add(operation.id);
            }
            if (operation.isFor(Role.VIEWER)) {
                String shown = api.call(200, operation.id, request.target, "", bearer("vera-token"))
                        .body();
                assertThat(shown).as(operation.id).doesNotContain(MARKER);
                assertThat(shown.contains("\"withheld\":")).as(operation.id).isEqualTo(hasPayload);
            }
        });
        assertThat(withPayloads).containsAll(WITH_PAYLOADS);

        assertThat(doAs("otto", gateway, "GET /events?text=" + MARKER, "")
                        .json()
                        .get("events"))
                .isNotEmpty();
        Reply search = askAs("vera", gateway, "GET /events?text=z", "");
        assertThat(search.outcome()).isEqualTo("403 forbidden");
        assertThat(search.body()).contains("A search by text needs the role operator, and vera has the role viewer");
        assertThat(gateway.admin()
                        .send("HEAD", "/admin/v1/status", new byte[0], bearer("vera-token"))
                        .status())
                .isEqualTo(200);
    }

    @Test
    void readingChangesNoQueue() {
        start();
        Map<Operation, Request> reads = new HashMap<>();
        guarded().stream()
                .filter(operation -> !operation.isAdmin && operation.reads() && !operation.isOfAClientsSplits())
                .forEach(operation -> reads.put(operation, soundRequestFor(operation)));
        Map<String, String> before = queuesInRedis();

        reads.forEach((operation, request) -> {
            assertThat(send(operation, request, "read-token").status()).isEqualTo(200);
            send(operation, new Request(request.target.replaceFirst(" .*", " absent")), "read-token");
        });

        assertThat(queuesInRedis()).isNotEmpty().isEqualTo(before);
    }

    @Test
    void usersComeChangeAndGoWithAReload() {
        GatewaySetup setup = stack.gateway();
        gateway = setup.start();
        assertThat(askAs("vera", gateway, "GET /me", "").outcome()).isEqualTo("404 not_found");

        setup.with(USERS).reload(gateway);
        assertThat(gateway.admin().get("/").status()).isEqualTo(200);
        assertThat(doAs("vera", gateway, "GET /me", "").body()).isEqualTo("{\"name\":\"vera\",\"role\":\"viewer\"}");
        assertThat(gateway.admin().get("/admin/v1/me", bearer("otto-next")).body())
                .contains("otto");
        assertThat(askAs("vera", gateway, "POST /queues/jobs/pause", "").outcome())
                .isEqualTo("403 forbidden");

        setup.with("admin: { users: { vera: { role: operator }, otto: { tokens: [otto-next] } } }")
                .reload(gateway);
        doAs("vera", gateway, "POST /queues/jobs/pause", "");
        assertThat(askAs("otto", gateway, "GET /me", "").outcome()).isEqualTo("401 unauthorized");
    }

    private void start() {
        GatewaySetup setup = withUsers().with(TenantTest.SHOPS).with("""
                history: {}
                queues:
                  fair: { maxWaiting: 1, groups: {} }
                  feed: { type: stream }
                  kept: {}
                  shared: {}
                  spare: {}
                topics:
                  news: { routes: [{ queue: events }] }
                  strict: { schema: '{"additionalProperties": false}', routes: [{ queue: events }] }
                sources:
                  open: { provider: none, routes: [{ queue: jobs }] }
                  faulty: { provider: none, routes: [{ queue: kept, data: "error(.card)" }] }
                  notion: { provider: notion, secrets: [s], routes: [{ queue: events }] }
                clients:
                  elsewhere: { tokens: [elsewhere-token], produce: spare, consume: spare, manage: spare, read: spare }
                """);
        for (Right right : Right.values()) {
            setup.with("clients: { %s: { tokens: [%1$s-token], %1$s: ['*'] } }".formatted(right.label()));
        }
        gateway = setup.start();
        answer(gateway, "POST /queues/kept/pause");
    }

    /** Makes what the request needs. An operation that needs no more than its path's parameters takes the default. */
    private Request soundRequestFor(Operation operation) {
        return switch (operation.id) {
            case "addJobs" -> new Request("jobs", job("work"));
            case "addFlow" -> new Request("", "{\"name\":\"work\",\"queueName\":\"jobs\"}");
            case "ackJobs", "nackJobs", "giveUpJobs", "extendJobs" -> new Request("jobs", "{\"receipts\":[]}");
            case "upsertScheduler" ->
                new Request("shared tick", "{\"every\":\"1h\",\"template\":{\"data\":" + DATA + "}}");
            case "findScheduler", "removeScheduler" -> {
                gateway.answer("PUT /shared/schedulers/tick", "{\"pattern\":\"@yearly\"}");
                yield new Request("shared tick");
            }
            case "publishEvents" -> new Request("news", "{\"data\":" + DATA + "}");
            case "findJob", "inspectJob", "retryJob" -> new Request("jobs " + failedJob());
            case "cancelJob", "promoteJob" -> new Request("jobs " + delayedJob());
            case "setPriority", "editPriority" -> new Request("jobs " + delayedJob(), "{\"priority\":2}");
            case "setRateLimit" -> new Request("fair acme", "{\"max\":5}");
            case "setConcurrency" -> new Request("fair acme", "{\"concurrency\":2}");
            case "listTenants", "showTenant", "removeTenant" -> {
                TenantTest.put(gateway, "acme", SECRET);
                yield new Request("shops acme");
            }
            case "setTenant" -> new Request("shops acme", "{\"secrets\":[\"" + SECRET + "\"]}");
            case "setTenants" ->
                new Request("shops", "{\"tenants\":[{\"tenant\":\"acme\",\"secrets\":[\"" + SECRET + "\"]}]}");
            case "holdGroup" -> new Request("fair acme", "{\"duration\":\"1s\"}");
            case "rewindConsumerGroup" -> new Request(groupWithALetter(), "{\"from\":\"now\"}");
            case "ackEvents", "nackEvents", "giveUpEvents", "extendLeases" ->
                new Request(groupWithALetter(), "{\"receipts\":[]}");
            case "inspectRow", "discardRow" -> new Request(parkedRow());
            case "retryRow" -> new Request(parkedRow() + "?raw=true");
            case "listRows", "exportRows", "retryRows", "discardRows" ->
                new Request("?queue=" + parkedRow().split(" ", -1)[0]);
            case "openSplit", "openOwnSplit" -> new Request("", splitOrder());
            case "listSplits" -> new Request(split(operation));
            case "showEvent" -> new Request(event());
            case "replayEvents", "eraseEvents" ->
                new Request("", "{\"ref\":\"" + event() + "\",\"text\":\"" + MARKER + "\"}");
            default ->
                operation.path.contains("/splits/")
                        ? requestInASplit(operation)
                        : new Request(operation.path.contains("/consumer-groups") ? groupWithALetter() : "fair acme");
        };
    }

    private Request requestInASplit(Operation operation) {
        if (!operation.id.matches("(request|lease|ack|nack|giveUp|extend).*")) {
            return new Request(split(operation));
        }
        String id = mirrorOfClient();
        if (operation.id.startsWith("request")) {
            return new Request(
                    id,
                    "{\"job\":\""
                            + gateway.add("shared", job("work", DATA, "{}")).id()
                            + "\",\"to\":\"http://localhost\",\"secret\":\"" + SECRET + "\"}");
        }
        return new Request(id, operation.id.startsWith("lease") ? "{}" : "{\"receipts\":[]}");
    }

    private String split(Operation operation) {
        Reply opened = operation.isAdmin
                ? doAs("ada", gateway, "POST /splits", splitOrder())
                : gateway.http().post("/v1/splits", splitOrder(), bearer("split-token"));
        return opened.json().get("id").asText();
    }

    private String mirrorOfClient() {
        if (mirror == null) {
            mirror = gateway.http()
                    .post(
                            "/v1/splits",
                            "{\"queue\":\"shared\",\"mirror\":true,\"lease\":\"1h\"}",
                            bearer("split-token"))
                    .json()
                    .get("id")
                    .asText();
        }
        return mirror;
    }

    private String delayedJob() {
        return gateway.add("jobs", job("work", DATA, "{\"delay\":600000}")).id();
    }

    private String failedJob() {
        return fail(gateway.add("jobs", job("work", DATA, "{}")).id());
    }

    private String fail(String id) {
        redis.call("LREM", "bull:jobs:wait", 0, id);
        redis.call("ZADD", "bull:jobs:failed", 1, id);
        redis.call("HSET", "bull:jobs:" + id, "failedReason", MARKER, "returnvalue", DATA, "progress", DATA);
        redis.call("HSET", "bull:jobs:" + id, "stacktrace", "[\"" + MARKER + "\"]");
        redis.call("RPUSH", "bull:jobs:" + id + ":logs", MARKER);
        return id;
    }

    private String groupWithALetter() {
        String group = "readers-" + made++;
        String path = " /feed/consumer-groups/" + group;
        gateway.add("feed", job("work", DATA, "{}")).id();
        String receipt = gateway.answer("POST" + path + "/lease", "{}")
                .findValuesAsText("receipt")
                .get(0);
        gateway.answer("POST" + path + "/give-up", "{\"receipts\":[\"" + receipt + "\"],\"error\":\"" + MARKER + "\"}");
        return "feed " + group;
    }

    private String parkedRow() {
        assertThat(gateway.http().post("/hooks/faulty", DATA).outcome()).isEqualTo("200 parked");
        return "kept " + postgres.number("SELECT max(seq) FROM forebay.outbox WHERE queue = 'kept'");
    }

    private String event() {
        Reply taken = gateway.http().post("/hooks/open?card=" + MARKER, DATA, "X-Card", MARKER);
        String ref = taken.header("Forebay-Request-Id");
        fail(answer(gateway, "GET /events/" + ref).at("/jobs/0/id").asText());
        return ref;
    }

    private static String splitOrder() {
        return "{\"queue\":\"shared\",\"match\":" + DATA + ",\"when\":\".a == \\\"" + MARKER
                + "\\\"\",\"lease\":\"1h\"}";
    }

    private Map<String, Operation> operations() {
        Map<String, Operation> all = new TreeMap<>();
        gateway.http()
                .get("/openapi.json")
                .json()
                .get("paths")
                .forEachEntry((path, item) -> item.forEachEntry((method, described) -> {
                    if (described.has("responses")) {
                        String id = described.required("operationId").asText();
                        boolean isAdmin = path.startsWith("/admin/");
                        List<String> grants = new ArrayList<>();
                        for (JsonNode way : described.required("security")) {
                            assertThat(way.path(isAdmin ? "adminToken" : "clientToken"))
                                    .as(id)
                                    .hasSize(1);
                            grants.add(way.elements().next().get(0).asText());
                        }
                        all.put(id, new Operation(id, method.toUpperCase(Locale.ROOT), path, isAdmin, grants));
                    }
                }));
        return all;
    }

    private List<Operation> guarded() {
        return operations().values().stream()
                .filter(operation -> !OPEN.contains(operation.id))
                .toList();
    }

    private Reply send(Operation operation, Request request, String token) {
        String[] target = request.target.split("\\?", 2);
        String path = operation.path;
        for (String value : target[0].split(" ", -1)) {
            path = path.replaceFirst("\\{\\w+}", value);
        }
        return (operation.isAdmin ? gateway.admin() : gateway.http())
                .send(
                        operation.method,
                        path + (target.length > 1 ? "?" + target[1] : ""),
                        request.body.getBytes(UTF_8),
                        bearer(token));
    }

    private Map<String, String> queuesInRedis() {
        Map<String, String> dumps = new TreeMap<>();
        redis.texts("KEYS", "*").stream()
                .filter(key -> !key.matches("forebay:(probe.*|identity|.*:(receipts|holds.*))"))
                .forEach(key -> dumps.put(key, redis.call("DUMP", key).toString()));
        return dumps;
    }

    private static String nameOf(Labelled held) {
        return held instanceof Role role ? USER_OF.get(role) : held.label();
    }

    private static String tokenOf(Labelled held) {
        return nameOf(held) + "-token";
    }

    private static String[] bearer(String token) {
        return new String[] {"Authorization", "Bearer " + token};
    }
}
