package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.within;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.PostgresPair;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.time.Duration;
import java.util.List;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** How the changes to tenants reach other gateways, whatever becomes of Postgres. */
class TenantPropagationIT extends TenantTest {
    private static final Duration PROMISED = Duration.ofSeconds(2);

    @Test
    void aNewTenantIsNeverUnknownElsewhereAndOtherChangesFollowInTime() {
        RunningGateway one = withShops().start();
        RunningGateway other = withShops().start();
        for (int n = 0; n < 20; n++) {
            put(one, "shop-" + n, "s");
            assertThat(outcomeAt(other, "shop-" + n, "s")).isEqualTo("200 enqueued");
        }

        put(one, "shop-0", "changed");
        within(PROMISED, () -> assertThat(outcomeAt(other, "shop-0", "changed")).isEqualTo("200 enqueued"));
        answer(one, "DELETE /sources/shops/tenants/shop-1");
        within(PROMISED, () -> assertThat(outcomeAt(other, "shop-1", "s")).isEqualTo("404 unknown_tenant"));
        other.awaitMetric(0, "forebay_admission_used_bytes");
    }

    @Test
    void aChangeThatCommitsLateIsNotMissed() {
        RunningGateway one = withShops().start();
        RunningGateway other = withShops().start();
        put(one, "slow", "s");
        postgres.execute("""
                CREATE FUNCTION forebay.linger() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(2); RETURN NULL; END $$;
                CREATE CONSTRAINT TRIGGER linger AFTER DELETE ON forebay.tenants INITIALLY DEFERRED
                    FOR EACH ROW EXECUTE FUNCTION forebay.linger()""");
        RunningGateway reader = withShops().start();
        reader.awaitMetric(1, "forebay_tenants");
        Traffic slow = stack.send(1, 1, n -> ask(one, "DELETE /sources/shops/tenants/slow"));
        eventually(
                () -> assertThat(postgres.number("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
                        .isOne());

        put(other, "quick", "s");

        assertThat(outcomeAt(reader, "quick", "s")).isEqualTo("200 enqueued");
        assertThat(slow.finish()).map(Reply::status).containsExactly(200);
        eventually(() -> assertThat(outcomeAt(reader, "slow", "s")).isEqualTo("404 unknown_tenant"));
    }

    @Test
    void aFloodOfUnknownNamesSharesFewReadings() {
        FaultProxy network = stack.proxyTo(postgres);
        RunningGateway gateway =
                withShops().postgres(network.url() + "?sslmode=disable").start();
        IntSupplier readings = network.countRoundTrips("tenant_changes");
        long began = System.nanoTime();

        List<Reply> replies = stack.send(32, 640, n -> order("nobody-" + n, "s").sendTo(gateway))
                .finish();

        assertThat(replies).map(Reply::outcome).containsOnly("404 unknown_tenant");
        assertThat(readings.getAsInt())
                .isPositive()
                .isLessThanOrEqualTo(2 + (int) ((System.nanoTime() - began) / 50_000_000));
        assertThat(gateway.log()).doesNotContain("nobody");
    }

    @Test
    @DefaultTimeouts
    void anOutageRefusesNoKnownTenantAndCallsNoneUnknown() {
        FaultProxy network = stack.proxyTo(postgres);
        RunningGateway connected = withShops().start();
        put(connected, "known", "s");
        put(connected, "leaving", "s");
        RunningGateway gateway = withShops().postgres(network.url()).start();
        assertThat(outcomeAt(gateway, "leaving", "s")).startsWith("200");

        network.stall();
        put(connected, "new", "s");
        answer(connected, "DELETE /sources/shops/tenants/leaving");
        assertThat(outcomeAt(gateway, "new", "s")).isEqualTo("503 tenant_unavailable");
        network.cut();
        RunningGateway late = withShops().postgres(network.url()).startUnconnected();

        assertThat(outcomeAt(gateway, "known", "s")).startsWith("200");
        assertThat(outcomeAt(gateway, "nobody", "s")).isEqualTo("503 tenant_unavailable");
        assertThat(outcomeAt(late, "known", "s")).isEqualTo("503 tenant_unavailable");
        eventually(() -> assertThat(List.of(gateway, late))
                .allMatch(cutOff -> findings(cutOff).contains("tenants_unread")));
        assertThat(late.admin().get("/readyz").status()).isEqualTo(200);

        network.restore();
        for (RunningGateway back : List.of(gateway, late)) {
            eventually(() -> assertThat(outcomeAt(back, "leaving", "s")).isEqualTo("404 unknown_tenant"));
            assertThat(outcomeAt(back, "new", "s")).startsWith("200");
        }
    }

    @Test
    void aFailoverThatLosesChangesAndReusesTheirRevisionsIsNoticed() {
        PostgresPair pair = PostgresPair.start(stack);
        FaultProxy toStandby = stack.proxyTo(pair.standby);
        RunningGateway gateway = withShops()
                .postgres(pair.urlOfAll(pair.primary.url(), toStandby.url()))
                .start();
        put(gateway, "kept", "before");
        pair.stopReplication();
        put(gateway, "lost", "s");
        put(gateway, "kept", "lost");
        toStandby.cut();
        pair.primary.kill();
        pair.promoteStandby();
        RunningGateway other = withShops().postgres(pair.standby.url()).start();
        List.of("a", "b", "c").forEach(tenant -> put(other, tenant, "s"));

        toStandby.restore();

        eventually(() -> assertThat(outcomeAt(gateway, "lost", "s")).isEqualTo("404 unknown_tenant"));
        assertThat(outcomeAt(gateway, "kept", "before")).startsWith("200");
        assertThat(outcomeAt(gateway, "a", "s")).startsWith("200");
    }

    @Test
    void aRestoreIsWaitedOutAndThenReadWhole() {
        RunningGateway gateway = withShops().start();
        put(gateway, "restored", "s");
        postgres.execute("CREATE TABLE forebay.backup AS SELECT * FROM forebay.tenants");
        answer(gateway, "DELETE /sources/shops/tenants/restored");
        put(gateway, "later", "s");

        postgres.execute("ALTER TABLE forebay.tenants DISABLE TRIGGER ALL; DELETE FROM forebay.tenants");
        assertThat(outcomeAt(gateway, "restored", "s")).isEqualTo("503 tenant_unavailable");
        postgres.execute(
                "INSERT INTO forebay.tenants SELECT * FROM forebay.backup; ALTER TABLE forebay.tenants ENABLE TRIGGER ALL");

        eventually(() -> assertThat(outcomeAt(gateway, "later", "s")).isEqualTo("404 unknown_tenant"));
        assertThat(outcomeAt(gateway, "restored", "s")).isEqualTo("200 enqueued");
        postgres.execute("TRUNCATE forebay.tenants");
        gateway.awaitMetric(0, "forebay_tenants");
    }

    @Test
    void thousandsArriveInPagesAtAStartAndAfterAnAbsence() {
        FaultProxy network = stack.proxyTo(postgres);
        RunningGateway gateway = withShops().start();
        RunningGateway behind = withShops().postgres(network.url()).start();
        network.cut();
        putMany(gateway, 4500);
        network.restore();
        behind.awaitMetric(4500, "forebay_tenants");

        network.cut();
        postgres.execute("DELETE FROM forebay.tenants WHERE name LIKE '%7'");
        postgres.execute("UPDATE forebay.tenant_changes SET changed_at = now() - interval '2 hours'");
        put(gateway, "last", "s");
        assertThat(postgres.number("SELECT count(*) FROM forebay.tenant_changes"))
                .isEqualTo(2);
        network.restore();

        for (RunningGateway reader : List.of(gateway, behind, withShops().start())) {
            reader.awaitMetric(4051, "forebay_tenants");
            assertThat(outcomeAt(reader, "shop-999", "shop-999")).startsWith("200");
        }
    }
}
