package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.OutboxStore;
import dev.forebay.fixture.RunningGateway;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What becomes of a tenant's events and jobs: in groups, in the outbox and in history. */
class TenantJobsIT extends TenantTest {
    private static final String GROUPS = "queues: { jobs: { maxWaiting: 100, groups: {} } }";

    @Test
    void theTenantIsTheGroupUnlessItsRouteNamesOne() {
        RunningGateway gateway = withShops().with("""
                queues:
                  jobs: { maxWaiting: 100, groups: {}, defaults: { group: { id: rest }, attempts: 2 } }
                  plain: { outbox: always }
                sources:
                  shops:
                    routes:
                      - { queue: jobs }
                      - { queue: jobs, id: fixed, opts: { group: { id: all } } }
                      - { queue: jobs, id: computed, optsFrom: '{ group: { id: ($tenant + ".x") } }' }
                      - { queue: jobs, id: urgent, optsFrom: "{ priority: 1 }" }
                      - { queue: plain }
                """).start();
        put(gateway, "acme", "s");
        answer(gateway, "POST /queues/jobs/pause");
        answer(gateway, "POST /queues/plain/pause");

        outcomeAt(gateway, "acme", "s");

        assertThat(answer(gateway, "GET /outbox?tenant=acme").findValuesAsText("group"))
                .containsExactly("acme", "all", "acme.x", "acme", "default");
        assertThat(postgres.texts("SELECT opts FROM forebay.outbox WHERE group_id = 'acme'"))
                .allMatch(options -> options.contains("\"attempts\":2"));
    }

    @Test
    void rowsAreFoundAndChangedByTenantAndGroupOnTheDiskAndAfterItsHandover() {
        FaultProxy toPostgres = stack.proxyTo(postgres);
        RunningGateway gateway =
                withShops().postgres(toPostgres.url()).withDisk().with("""
                queues: { jobs: { maxJobSize: 1, maxWaiting: 100, groups: {} }, events: { maxJobSize: 1 } }
                sources: { shops: { payload: body, routes: [{ queue: jobs }, { queue: events }] } }
                """).start();
        List<String> tenants = List.of("o'neil & co", "b", "c");
        tenants.forEach(tenant -> put(gateway, tenant, "s"));
        String own = escaped(tenants.get(0));
        toPostgres.cut();
        gateway.awaitMetric(0, "forebay_postgres_up");
        tenants.forEach(tenant -> assertThat(outcomeAt(gateway, tenant, "s")).startsWith("200 parked"));
        GitHub.push(gateway, "github", "{}");

        Runnable filtersWork = () -> {
            assertThat(answer(gateway, "GET /outbox?tenant=" + own).findValuesAsText("queue"))
                    .containsExactly("events", "jobs");
            assertThat(answer(gateway, "GET /outbox?group=" + own).findValuesAsText("tenant"))
                    .containsExactly(tenants.get(0));
            assertThat(answer(gateway, "GET /outbox/count?group=default&tenant=" + own)
                            .get("count")
                            .asInt())
                    .isOne();
            assertThat(ask(gateway, "GET /outbox/export?tenant=" + own).body()).hasLineCount(2);
        };
        filtersWork.run();
        assertThat(answer(gateway, "POST /outbox/discard?tenant=b")
                        .get("changed")
                        .asInt())
                .isEqualTo(2);

        toPostgres.restore();
        eventually(() -> assertThat(postgres.outboxSize()).isEqualTo(5));
        eventually(
                () -> assertThat(answer(gateway, "GET /status").at("/disk/rows").asInt())
                        .isZero());
        awaitOutbox(gateway);
        filtersWork.run();
        assertThat(answer(gateway, "POST /outbox/discard?group=c")
                        .get("changed")
                        .asInt())
                .isOne();
        assertThat(answer(gateway, "POST /outbox/retry?tenant=" + own)
                        .get("changed")
                        .asInt())
                .isEqualTo(2);
        eventually(() -> assertThat(answer(gateway, "GET /outbox").findValuesAsText("tenant"))
                .containsExactly("c", "null"));
    }

    @Test
    void aDiskFromBeforeTenantsKeepsItsRows() {
        stack.useOutbox(OutboxStore.Kind.DISK);
        RunningGateway earlier =
                withAdminToken().with("queues: { jobs: { maxJobSize: 1 } }").start();
        assertThat(GitHub.push(earlier, "github", "{}").outcome()).isEqualTo("200 parked");
        earlier.close();
        List.of(
                        "DROP TABLE audit",
                        "DROP TABLE audit_size",
                        "ALTER TABLE outbox DROP COLUMN tenant",
                        "PRAGMA forebay.user_version = 2")
                .forEach(stack.disks()::execute);

        RunningGateway gateway = withAdminToken().start();

        assertThat(fields(answer(gateway, "GET /outbox").at("/rows/0"), "tenant", "group"))
                .isEqualTo("tenant=null group=\"default\"");
        answer(gateway, "POST /outbox/retry");
        eventually(() -> assertThat(redis.waiting("jobs")).hasSize(1));
    }

    @Test
    void aParkedRowIsRoutedAgainAsItsTenants() {
        String route = "sources: { shops: { payload: body, routes: [{ queue: jobs, data: '%s' }] } }";
        GatewaySetup setup = withShops().with(GROUPS).with(route.formatted("{ n: (.n + 1) }"));
        RunningGateway gateway = setup.start();
        put(gateway, "acme", "s");
        answer(gateway, "POST /queues/jobs/pause");
        assertThat(order("acme", "s", "1", "{\"n\":\"1\",\"tenant\":\"other\"}")
                        .sendTo(gateway)
                        .outcome())
                .isEqualTo("200 parked");

        setup.with(route.formatted("{ shop: $tenant }")).reload(gateway);
        answer(gateway, "POST /outbox/retry?group=acme");

        assertThat(fields(ask(gateway, "GET /outbox/export").json(), "state", "tenant", "group"))
                .isEqualTo("state=\"pending\" tenant=\"acme\" group=\"acme\"");
        assertThat(ask(gateway, "GET /outbox/export").json().get("data").asText())
                .isEqualTo("{\"shop\":\"acme\"}");
    }

    @Test
    void aReplayVerifiesWithEachTenantsPresentSecrets() {
        RunningGateway gateway = withHistory().with(SHOPS).with(GROUPS).start();
        RunningGateway other = withShops().with(GROUPS).start();
        answer(gateway, "POST /queues/jobs/pause");
        put(gateway, "mistyped", "typo");
        put(gateway, "leaving", "s");
        List.of("mistyped", "late", "never", "leaving")
                .forEach(tenant -> order(tenant, "s", "same", "{}").sendTo(gateway));
        order("late", "forged").sendTo(gateway);
        assertThat(events(gateway, "tenant=late"))
                .map(event -> event.get("refusal").asText())
                .containsExactly("unknown_tenant", "unknown_tenant");

        put(other, "mistyped", "s");
        put(other, "late", "s");
        answer(other, "DELETE /sources/shops/tenants/leaving");

        assertThat(fields(replay(gateway, "{'outcome':'refused'}"), "replayed", "skipped"))
                .isEqualTo("replayed=2 skipped={\"mismatch\":1,\"unknown_tenant\":1}");
        assertThat(fields(replay(gateway, "{'tenant':'leaving'}"), "replayed", "skipped"))
                .isEqualTo("replayed=0 skipped={\"unknown_tenant\":1}");
        assertThat(fields(replay(gateway, "{'tenant':'late'}"), "replayed")).isEqualTo("replayed=1");
        JsonNode rows = answer(gateway, "GET /outbox");
        assertThat(rows.findValuesAsText("tenant"))
                .isEqualTo(rows.findValuesAsText("group"))
                .containsExactly("leaving", "mistyped", "late", "late");
    }

    @Test
    void aRefusedTokenIsRecognisedOnlyAsItsOwnTenants() {
        RunningGateway gateway = withHistory()
                .with(SHOPS)
                .with("sources: { shops: { provider: token } }")
                .start();
        List.of("a", "b")
                .forEach(tenant -> Hook.json("/hooks/shops/" + tenant, "{}")
                        .with("authorization", "Bearer of-a")
                        .sendTo(gateway));
        put(gateway, "a", "of-a");
        put(gateway, "b", "of-b");

        assertThat(fields(replay(gateway, "{'outcome':'refused'}"), "replayed", "skipped"))
                .isEqualTo("replayed=1 skipped={\"mismatch\":1}");
        assertThat(waitingData("jobs")).map(data -> data.get("tenant").asText()).containsExactly("a");
    }

    @Test
    void aTenantThatHasLeftIsErasedFromHistoryRedisAndTheOutbox() {
        RunningGateway gateway = withHistory()
                .with(SHOPS)
                .with("queues: { jobs: { maxWaiting: 2 } }")
                .start();
        List.of("leaving", "staying").forEach(tenant -> put(gateway, tenant, "s"));
        List.of("leaving", "staying", "leaving", "staying").forEach(tenant -> outcomeAt(gateway, tenant, "s"));
        answer(gateway, "POST /queues/jobs/pause");
        answer(gateway, "DELETE /sources/shops/tenants/leaving");

        assertThat(fields(erase(gateway, "{'source':'shops','tenant':'leaving'}"), "erased", "removedJobs"))
                .isEqualTo("erased=2 removedJobs=2");

        assertThat(stored()).doesNotContain("leaving").contains("staying");
        assertThat(waitingData("jobs")).map(data -> data.get("tenant").asText()).containsExactly("staying");
        assertThat(answer(gateway, "GET /outbox").findValuesAsText("tenant")).containsExactly("staying");
    }

    @Test
    void floodsOfRefusalsLeaveRoomForAnotherTenants() {
        RunningGateway gateway = withHistory()
                .with(SHOPS)
                .with("history: { refused: { rateLimit: { max: 20, duration: 1d } } }")
                .start();
        List.of("loud", "quiet").forEach(tenant -> put(gateway, tenant, "s"));
        for (int n = 0; n < 25; n++) {
            outcomeAt(gateway, "loud", "wrong");
            outcomeAt(gateway, "nobody-" + n, "s");
        }
        outcomeAt(gateway, "quiet", "wrong");

        assertThat(events(gateway, "tenant=loud")).hasSize(5);
        assertThat(events(gateway, "tenant=quiet")).hasSize(1);
        assertThat(answer(gateway, "GET /events").get("gaps").findValuesAsText("source"))
                .containsOnly("shops");
    }

    @Test
    void evictionTakesTheRefusalsOfTheTenantWithTheMost() {
        RunningGateway filling = withHistory().with(SHOPS).start();
        List.of("loud", "quiet").forEach(tenant -> put(filling, tenant, "s"));
        outcomeAt(filling, "quiet", "wrong");
        IntStream.range(0, 20)
                .forEach(n ->
                        order("loud", "wrong", "d" + n, "x".repeat(100_000)).sendTo(filling));
        assertThat(events(filling, "tenant=loud")).hasSize(20);

        RunningGateway gateway = withHistory()
                .with(SHOPS)
                .with("history: { refused: { maxSize: 1MB } }")
                .start();
        outcomeAt(gateway, "loud", "wrong");

        eventually(() -> assertThat(answer(gateway, "GET /events").get("gaps").findValuesAsText("source"))
                .containsOnly("shops"));
        assertThat(events(gateway, "tenant=loud")).hasSizeLessThan(20);
        assertThat(events(gateway, "tenant=quiet")).hasSize(1);
    }
}
