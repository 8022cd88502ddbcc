package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Filters and expressions on a source's routes. */
class RoutingIT extends OperatorTest {
    private static final String RUNAWAY = "def spin: spin; if .spin then [range(1e12) | select(. < 0)] else true end";

    @Test
    void eachRouteTakesTheEventsThatMeetAllItsConditions() {
        RunningGateway gateway = withRoutes("""
                - { queue: jobs, id: invoices, events: ["invoice.*"], match: { live: "^true$" }, when: ".total > 0" }
                - { queue: events, when: '$headers["x-audit"] == "yes" and $query.v == "2" and $type != null' }
                - { queue: jobs, id: rest, otherwise: true, jobName: rest }
                """);
        BullMq worker = stack.bullMq("jobs").work();

        send(gateway, "{\"type\":\"invoice.paid\",\"live\":true,\"total\":5}");
        send(gateway, "{\"type\":\"invoice.paid\",\"live\":true,\"total\":0}");
        send(gateway, "{\"type\":\"invoice.paid\",\"live\":false,\"total\":5}");
        send(gateway, "{\"type\":\"invoice.paid\",\"total\":5}");
        send(gateway, "{\"type\":\"refund.paid\",\"live\":true,\"total\":5}");
        Hook.json("/hooks/shop?v=2", "{\"type\":\"login\"}")
                .with("X-Audit", "yes")
                .sendTo(gateway);

        assertThat(worker.finish())
                .extracting(BullMq.Run::name)
                .containsExactly("invoice.paid", "rest", "rest", "rest", "rest");
        assertThat(redis.entries("events"))
                .extracting(entry -> entry.get("name"))
                .containsExactly("login");
    }

    @Test
    void aBodyThatNoFilterCanReadIsParkedAndCounted() {
        RunningGateway gateway =
                withRoutes("- { queue: jobs, match: { tenant: ^test$ } }\n- { queue: events, when: 'true' }");

        assertThat(Hook.form("/hooks/shop", "tenant=test").sendTo(gateway).outcome())
                .isEqualTo("200 enqueued, enqueued");
        assertThat(Hook.json("/hooks/shop", "tenant=test")
                        .with("Content-Type", "text/plain")
                        .sendTo(gateway)
                        .outcome())
                .isEqualTo("200 parked");

        assertThat(gateway.metric("forebay_source_unreadable_total", "source=shop"))
                .isOne();
        assertThat(redis.waiting("jobs")).hasSize(1);
    }

    @Test
    void aRouteShapesTheJobFromTheEvent() {
        RunningGateway gateway = withRoutes("""
                - queue: jobs
                  jobName: bill
                  opts: { attempts: 4, priority: 9 }
                  optsFrom: '{ priority: .urgency, jobId: "order-\\(.id)" }'
                  data: { order: .id, amount: .total }
                """);

        send(gateway, "{\"id\":8202522731445525542,\"urgency\":2,\"total\":1.10}");

        assertThat(redis.job("jobs", "order-8202522731445525542"))
                .containsEntry("name", "bill")
                .containsEntry("priority", "2")
                .containsEntry("data", "{\"order\":8202522731445525542,\"amount\":1.10}");
        assertThat(stack.bullMq("jobs")
                        .work()
                        .finish()
                        .get(0)
                        .opts()
                        .get("attempts")
                        .asInt())
                .isEqualTo(4);
    }

    @Test
    void anEventWhoseExpressionFailsIsParkedWithTheErrorAndOtherRoutesGoOn() {
        RunningGateway gateway = withRoutes("- { queue: jobs, when: '.total + 1 > 0' }\n- { queue: events }");

        assertThat(send(gateway, "{\"total\":\"a secret\"}").outcome()).isEqualTo("200 parked, enqueued");

        String path = pathOf(postgres.outbox("parked").get(0));
        JsonNode row = answer(gateway, "GET " + path);
        assertThat(row.get("reason").asText()).isEqualTo("expression_failed");
        assertThat(row.get("error").asText()).contains("route jobs", "when");
        assertThat(row.get("data").asText()).contains("a secret");
        assertThat(gateway.log()).contains("the route jobs failed").doesNotContain("a secret");
        assertThat(ask(gateway, "POST " + path + "/retry").outcome()).isEqualTo("409 expression_failed");
        answer(gateway, "POST " + path + "/retry?raw=true");
        eventually(() -> assertThat(redis.waiting("jobs")).hasSize(1));
    }

    @Test
    void aRunawayExpressionLeavesOtherTrafficUnharmed() {
        GatewaySetup setup = routes("- { queue: events, when: '" + RUNAWAY + "' }")
                .with("sources: { calm: { provider: none, routes: [{ queue: jobs, when: .ok }] } }");
        List<RunningGateway> gateways = List.of(setup.start(), setup.start());
        BullMq worker = stack.bullMq("jobs").work(10);
        Traffic calm = stack.keepSending(
                1, () -> Hook.json("/hooks/calm", "{\"ok\":true}").sendTo(gateways.get(0)));
        Traffic producers = stack.keepSending(1, () -> gateways.get(1).add("jobs", job("work")));

        List<Reply> runaways = stack.send(8, 24, i -> send(gateways.get(i % 2), "{\"spin\":true}"))
                .finish();

        List<Reply> others =
                Stream.concat(calm.stop().stream(), producers.stop().stream()).toList();
        assertThat(others).extracting(Reply::outcome).containsOnly("200 enqueued", "201 enqueued");
        assertThat(worker.finish()).hasSameSizeAs(others);
        assertThat(runaways)
                .extracting(Reply::outcome)
                .isSubsetOf("200 parked", "503 overloaded")
                .contains("200 parked");
        assertThat(postgres.outbox("parked")).hasSize((int)
                runaways.stream().filter(Reply::isAcknowledgement).count());
        assertThat(send(gateways.get(0), "{}").outcome()).isEqualTo("200 enqueued");
    }

    private RunningGateway withRoutes(String routes) {
        return routes(routes).start();
    }

    private GatewaySetup routes(String routes) {
        return withAdminToken()
                .with("sources:\n  shop:\n    provider: none\n    eventType: .type\n    routes:\n" + routes.indent(6));
    }

    private static Reply send(RunningGateway gateway, String body) {
        return Hook.json("/hooks/shop", body).sendTo(gateway);
    }
}
