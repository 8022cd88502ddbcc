package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Traffic;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The encryption of tenants' secrets, and the rotation of its key. */
class TenantKeysIT extends TenantTest {
    @Test
    void secretsThatAreCopiedOrDamagedVerifyNothing() {
        RunningGateway gateway =
                withShops().with(SHOPS.replace("shops", "stores")).start();
        List.of("thief", "victim", "damaged", "short").forEach(tenant -> put(gateway, tenant, tenant));
        postgres.execute("""
                UPDATE forebay.tenants SET secrets = (SELECT secrets FROM forebay.tenants WHERE name = 'thief') WHERE name = 'victim';
                INSERT INTO forebay.tenants SELECT 'stores', name, secrets FROM forebay.tenants WHERE name = 'thief';
                UPDATE forebay.tenants SET secrets = set_byte(secrets, 18, get_byte(secrets, 18) # 1) WHERE name = 'damaged';
                UPDATE forebay.tenants SET secrets = '' WHERE name = 'short'""");

        eventually(() -> assertThat(outcomeAt(gateway, "short", "short")).isEqualTo("503 tenant_unavailable"));
        assertThat(outcomeAt(gateway, "victim", "thief")).isEqualTo("503 tenant_unavailable");
        assertThat(outcomeAt(gateway, "damaged", "damaged")).isEqualTo("503 tenant_unavailable");
        assertThat(order("thief", "thief")
                        .at("/hooks/stores/thief")
                        .sendTo(gateway)
                        .outcome())
                .isEqualTo("503 tenant_unavailable");
        assertThat(outcomeAt(gateway, "thief", "thief")).isEqualTo("200 enqueued");
        assertThat(findings(gateway)).contains("tenant_unavailable");
    }

    @Test
    void aKeyRotatesWhileGatewaysHaveDifferentLists() {
        GatewaySetup first = withShops();
        GatewaySetup second = withShops();
        RunningGateway ahead = first.start();
        RunningGateway behind = second.start();
        putMany(ahead, 1500);
        String oldId = put(ahead, "acme", "s").get("key").asText();
        eventually(() -> assertThat(postgres.number("SELECT count(*) FROM forebay.tenant_readers"))
                .isEqualTo(2));
        String both = "secretsKey: [%s, %s]".formatted(NEW_KEY, KEY);

        first.with(both).reload(ahead);
        assertThat(put(ahead, "meanwhile", "s").get("key").asText()).isEqualTo(oldId);
        assertThat(outcomeAt(behind, "meanwhile", "s")).isEqualTo("200 enqueued");
        assertThat(ask(ahead, "POST /tenants/reencrypt").outcome()).isEqualTo("409 key_not_shared");
        assertThat(findings(ahead)).contains("tenant_key_old");

        second.with(both).reload(behind);
        eventually(() -> assertThat(put(ahead, "acme", "s").get("key").asText()).isNotEqualTo(oldId));
        assertThat(tenantsByKey(ahead)).containsExactly("1", "1501");
        Traffic traffic = stack.keepTrickling(2, () -> order("shop-7", "shop-7").sendTo(behind));
        JsonNode page = answer(ahead, "POST /tenants/reencrypt");
        assertThat(fields(page, "changed", "more")).isEqualTo("changed=1000 more=true");
        assertThat(fields(
                        answer(
                                ahead,
                                "POST /tenants/reencrypt?after="
                                        + page.get("next").asText()),
                        "changed",
                        "more"))
                .isEqualTo("changed=501 more=false");
        eventually(() -> assertThat(tenantsByKey(behind)).containsExactly("1502", "0"));

        second.with("secretsKey: " + NEW_KEY).reload(behind);
        traffic.awaitMore(10);
        assertThat(traffic.stop()).map(Reply::status).containsOnly(200);
        assertThat(findings(ahead)).doesNotContain("tenant_key_old");
    }

    @Test
    void aKeyThatIsDroppedTooSoonGives503UntilItIsBack() {
        GatewaySetup setup = withShops();
        RunningGateway gateway = setup.start();
        String id = put(gateway, "acme", "s").get("key").asText();

        setup.with("secretsKey: " + NEW_KEY).reload(gateway);
        assertThat(order("acme", "s").sendTo(gateway).body()).contains("tenant_unavailable", id);
        assertThat(outcomeAt(gateway, "acme", "wrong")).isEqualTo("503 tenant_unavailable");
        assertThat(findings(gateway)).contains("tenant_key_missing");
        gateway.awaitMetric(1, "forebay_tenants_unreadable");
        eventually(() ->
                assertThat(ask(gateway, "POST /tenants/reencrypt").body()).contains("\"changed\":0,\"unreadable\":1"));

        setup.with("secretsKey: [%s, %s]".formatted(NEW_KEY, KEY)).reload(gateway);
        assertThat(outcomeAt(gateway, "acme", "s")).isEqualTo("200 enqueued");
    }

    private static List<String> tenantsByKey(RunningGateway gateway) {
        return answer(gateway, "GET /status").at("/tenants/keys").findValuesAsText("tenants");
    }
}
