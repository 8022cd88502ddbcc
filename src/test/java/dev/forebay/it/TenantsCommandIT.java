package dev.forebay.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The commands, in a shell, as the manual has them. */
class TenantsCommandIT extends TenantTest {
    private final Terminal terminal = new Terminal(stack);
    private GatewaySetup setup;
    private RunningGateway gateway;

    @BeforeEach
    void start() throws IOException {
        setup = withHistory().with(SHOPS);
        gateway = setup.start();
        Files.writeString(terminal.file("secrets.key"), KEY + "\n");
        Files.writeString(terminal.file("forebay.yaml"), """
                server: { host: 127.0.0.1, port: %d }
                admin: { port: %d, token: %s }
                postgres: { url: '%s' }
                secretsKey: "${file:secrets.key}"
                queues: { jobs: {} }
                sources: { shops: { provider: shopify, tenants: true, routes: [{ queue: jobs }] } }
                """.formatted(
                        gateway.http().port(), gateway.admin().port(), ADMIN_TOKEN, postgres.url()));
    }

    @Test
    void aTenantIsAddedTriedListedAndErased() {
        setup.with("queues: { jobs: { maxJobSize: 1 } }").reload(gateway);
        assertThat(run("echo hush | forebay tenants set shops 'a b/c'", 0))
                .contains("Added a b/c", "/hooks/shops/a%20b%2Fc");
        assertThat(run("echo {} > order.json; forebay send shops order.json --tenant 'a b/c'", 0))
                .contains("200 parked");
        assertThat(run("export FOREBAY_TENANT_SECRETS=wrong; forebay send shops order.json --tenant 'a b/c'", 1))
                .contains("401");
        assertThat(run("forebay send shops order.json", 1)).contains("name one with --tenant");
        assertThat(run("forebay send shops order.json --tenant nobody", 1)).contains("has no such tenant");
        assertThat(run("forebay tenants list shops --search B/", 0))
                .contains("a b/c")
                .hasLineCount(2);
        assertThat(run("forebay outbox list --tenant 'a b/c' --group default", 0))
                .contains("TENANT", "a b/c");
        assertThat(run("forebay events list --tenant 'a b/c'", 0))
                .contains("shops/a b/c")
                .hasLineCount(3);

        assertThat(run("forebay tenants remove shops 'a b/c'", 0)).contains("Removed");
        run("forebay events erase --source shops --tenant 'a b/c'", 0);
        assertThat(postgres.outboxSize()).isZero();
        assertThat(run("forebay tenants show shops 'a b/c'", 1)).contains("no tenant of this name");
    }

    @Test
    void secretsComeFromAFileOrTheEnvironmentAndNeverFromArguments() {
        assertThat(run("forebay tenants add shops acme hush", 2))
                .contains("standard input")
                .doesNotContain("hush");
        assertThat(run("forebay tenants add shops acme < /dev/null", 1)).contains("No secret was given");
        run("printf 'one\\r\\n\\r\\ntwo' > secrets; forebay tenants add shops acme --secrets-file secrets", 0);
        assertThat(Stream.of("one", "two").map(secret -> outcomeAt(gateway, "acme", secret)))
                .containsOnly("200 enqueued");
        assertThat(run("export FOREBAY_TENANT_SECRETS=three; forebay tenants set shops acme", 0))
                .contains("Replaced the secrets of acme");
        assertThat(outcomeAt(gateway, "acme", "three")).isEqualTo("200 enqueued");
    }

    @Test
    void thousandsAreImportedAndMovedToANewKey() throws IOException {
        List<String> lines = IntStream.range(0, 2500)
                .mapToObj(n -> Jsons.write(Map.of("tenant", "shop-" + n, "secrets", List.of("hush".repeat(10) + n))))
                .toList();
        Files.write(terminal.file("shops.ndjson"), lines);
        assertThat(run("(cat shops.ndjson; echo 'a,hush') | forebay tenants import shops", 1))
                .contains("Line 2501 must look like", "Nothing was imported")
                .doesNotContain("hush");
        assertThat(run("(echo; echo '{\"tenant\":\"a\",\"secrets\":[1]}') | forebay tenants import shops", 1))
                .contains("Line 2: secrets[0] must be a string");
        assertThat(run("forebay tenants import shops shops.ndjson", 0)).contains("Added 2,500 tenants");

        setup.with("secretsKey: [%s, %s]".formatted(NEW_KEY, KEY)).reload(gateway);
        assertThat(run("forebay tenants keys", 0)).containsPattern("2500 +number 2");
        assertThat(run("forebay tenants reencrypt", 0)).contains("Encrypted the secrets of 2,500 tenants under");
        assertThat(run("forebay tenants list shops --json", 0)).hasLineCount(2500);
        assertThat(outcomeAt(gateway, "shop-2499", "hush".repeat(10) + 2499)).isEqualTo("200 enqueued");
    }

    private String run(String commandLine, int code) {
        GatewaySetup.Exit exit = terminal.run(commandLine);
        assertThat(exit.code()).as(exit.output()).isEqualTo(code);
        return exit.output();
    }
}
