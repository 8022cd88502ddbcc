package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.GatewayProcess;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.Traffic;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One {@code serve} process, whose file is edited while it takes requests. */
class ReloadIT extends IntegrationTest {
    private static final String IN_FORCE = "forebay_config_reload_ok";

    private GatewayProcess gateway;

    @Test
    void editsTakeEffectWithoutDroppingARequestAndBadOnesAreRefusedWhole() {
        GatewaySetup setup =
                stack.gateway().environment("FOREBAY_LOG_FORMAT", "json").with("""
                admin: { token: old-admin }
                clients: { rotated: { tokens: [old-token], produce: [jobs] } }
                sources:
                  steady: { provider: none, routes: [{ queue: events }] }
                  signed: { provider: github, secrets: [old-secret], routes: [{ queue: jobs }] }
                  kept: { provider: none, rateLimit: { max: 1, duration: 1d }, routes: [{ queue: jobs }] }
                  raised: { provider: none, rateLimit: { max: 1, duration: 1d }, routes: [{ queue: jobs }] }
                """);
        gateway = setup.spawn();
        gateway.awaitMetric(1, IN_FORCE);
        assertThat(List.of(hook("kept"), hook("raised"), hook("added"))).containsExactly(200, 200, 404);
        assertThat(GitHub.push(gateway, "signed", "{}").status()).isEqualTo(401);
        Traffic hooks = stack.keepSending(1, () -> gateway.http().post("/hooks/steady", "{}"));
        Traffic jobs = stack.keepSending(1, () -> gateway.add("events", job("work")));
        hooks.awaitMore(10);

        setup.with("""
                admin: { token: new-admin }
                queues: { added: {} }
                clients: { rotated: { tokens: [new-token] } }
                sources:
                  added: { provider: none, routes: [{ queue: added }] }
                  signed: { secrets: ["${WEBHOOK_SECRET}"], routes: [{ queue: jobs }, { queue: jobs, id: copy }] }
                  raised: { rateLimit: { max: 2 } }
                """).rewrite();
        awaitLog("INFO", "Reloaded");
        hooks.awaitMore(10);

        List<Reply> replies =
                Stream.concat(hooks.stop().stream(), jobs.stop().stream()).toList();
        assertThat(replies).allMatch(Reply::isAcknowledgement);
        eventually(() -> assertThat(redis.number("XLEN", "events")).isEqualTo(replies.size()));
        assertThat(List.of(hook("kept"), hook("raised"), hook("added"))).containsExactly(429, 200, 200);
        eventually(() -> assertThat(redis.waiting("added")).hasSize(1));
        assertThat(GitHub.push(gateway, "signed", "{}").header("Forebay-Status"))
                .matches("\\w+, \\w+");
        assertThat(List.of(takesJobsWith("old-token"), takesJobsWith("new-token")))
                .containsExactly(false, true);
        assertThat(List.of(statusWith("old-admin"), statusWith("new-admin"))).containsExactly(401, 200);
        awaitLog("WARN", "sources.added: provider none");

        setup.with("{ clients: { rotated: { tokens: [last-token] } }, sources: { added: { provider: nobody } } }")
                .rewrite();
        awaitLog("ERROR", "sources.added.provider");
        assertThat(gateway.metric(IN_FORCE)).isZero();
        setup.with("{ sources: { added: { provider: none } }, server: { eventLoops: 3 } }")
                .rewrite();
        awaitLog("ERROR", "a restart is needed to change server.eventLoops");
        assertThat(gateway.metric(IN_FORCE)).isZero();
        assertThat(List.of(takesJobsWith("new-token"), takesJobsWith("last-token")))
                .containsExactly(true, false);

        setup.with("server: { eventLoops: 2 }").rewrite();
        gateway.awaitMetric(1, IN_FORCE);
        assertThat(takesJobsWith("last-token")).isTrue();
        assertThat(gateway.log()).doesNotContain("-token", "-admin", "-secret");
    }

    private int hook(String source) {
        return gateway.http().post("/hooks/" + source, "{}").status();
    }

    private boolean takesJobsWith(String token) {
        return gateway.http()
                .post("/v1/queues/jobs/jobs", job("work"), "Authorization", "Bearer " + token)
                .isAcknowledgement();
    }

    private int statusWith(String token) {
        return gateway.admin()
                .get("/admin/v1/status", "Authorization", "Bearer " + token)
                .status();
    }

    private void awaitLog(String level, String text) {
        eventually(() -> assertThat(
                        gateway.log().lines().filter(line -> line.endsWith("}")).map(Jsons::parse))
                .anyMatch(line -> line.path("level").asText().equals(level)
                        && line.path("message").asText().contains(text)));
    }
}
