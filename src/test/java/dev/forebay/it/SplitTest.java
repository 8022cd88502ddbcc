package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.Child;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import java.util.Map;

/** For tests with the clients ann and bob, who may split, and a queue whose inbox is {@code incoming}. */
abstract class SplitTest extends OperatorTest {
    GatewaySetup withDevelopers() {
        return withAdminToken().with("""
                queues: { jobs: { inbox: incoming } }
                clients:
                  tests: { manage: ["*"] }
                  ann: { tokens: [ann-token], split: [jobs, events] }
                  bob: { tokens: [bob-token], split: [jobs] }
                """);
    }

    /** The request is a method and a path under /v1/splits. A quote in the body may be a single one. */
    static Reply askAs(String client, RunningGateway gateway, String request, String body) {
        String[] parts = (request + " ").split(" ", -1);
        return gateway.http()
                .send(
                        parts[0],
                        "/v1/splits" + parts[1],
                        body.replace('\'', '"').getBytes(UTF_8),
                        "Authorization",
                        "Bearer " + client + "-token");
    }

    static JsonNode doAs(String client, RunningGateway gateway, String request, String body) {
        Reply reply = askAs(client, gateway, request, body);
        assertThat(reply.status()).as("%s gives %s", request, reply.body()).isEqualTo(200);
        return reply.json();
    }

    /** Opens one for ann, which lasts for the test. */
    static JsonNode open(RunningGateway gateway, String queue, String fields) {
        return doAs("ann", gateway, "POST", "{'queue':'" + queue + "','lease':'1h'," + fields + "}");
    }

    static String temporary(JsonNode split) {
        return split.get("temporaryQueue").asText();
    }

    static String in(JsonNode split, String action) {
        return "POST /" + split.get("id").asText() + "/" + action;
    }

    static void endNow(RunningGateway gateway, JsonNode split) {
        String id = split.get("id").asText();
        doAs("ann", gateway, "DELETE /" + id + "?now=true", "");
        eventually(() -> assertThat(answer(gateway, "GET /splits").findValuesAsText("id"))
                .doesNotContain(id));
    }

    /** Runs the command as the client, and waits until its split is open. No argument has a space. */
    Child laptop(String client, RunningGateway gateway, String arguments) {
        return command(
                Map.of("FOREBAY_TOKEN", client + "-token"), gateway.http().port(), arguments);
    }

    Child command(Map<String, String> variables, int port, String arguments) {
        Child laptop = stack.gateway()
                .beginWith(variables, ("split --url http://127.0.0.1:" + port + " " + arguments).split(" "));
        eventually(() -> assertThat(laptop.output()).contains("Ctrl-C"));
        return laptop;
    }

    /** Adds a job with stock BullMQ, and gives its id. */
    static String add(BullMq producer, String name, Map<String, ?> data, Map<String, ?> options) {
        return producer.queue("add", name, data, options).get("id").asText();
    }
}
