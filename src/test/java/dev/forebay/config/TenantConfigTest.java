package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TenantConfigTest {
    private static final String KEY = "+/+/MzQ1Njc4OTAxMjM0NTY3ODkwMTIzNDU2Nzg5MDE=";
    private static final String OTHER = "YWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXphYmNkZWY=";
    private static final String SHOPS =
            "queues: { q: }\nsources: { shops: { provider: %s, tenants: true, routes: [{ queue: q }] } }\n";

    @TempDir
    Path folder;

    @Test
    void tenantsNeedPostgresAndAKey() {
        assertThatThrownBy(() -> Configs.load(SHOPS.formatted("shopify") + "disk: { path: d }", Map.of()))
                .hasMessageContaining("sources.shops.tenants")
                .hasMessageContaining("needs postgres")
                .hasMessageContaining("secretsKey")
                .hasMessageContaining("openssl rand -base64 32");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            none                        | tenants | needs a provider with secrets
            paypal, webhookId: w        | tenants | signs for all its customers
            amazon-sns, topicArn: t     | tenants | signs for all its customers
            notion                      | tenants | tells the secret in a handshake
            shopify, secrets: [hush]    | secrets | gives each tenant its own
            """)
    void whatCannotWorkPerTenantIsRefusedWithTheReason(String provider, String key, String reason) {
        assertThat(Configs.mistakesIn(SHOPS.formatted(provider) + "secretsKey: " + OTHER))
                .singleElement()
                .asString()
                .contains("sources.shops." + key, reason);
    }

    @Test
    void aKeyIsTakenAsPeopleSaveIt() throws IOException {
        List<SecretsKey> plain = withKeyFile(KEY).secretsKeys();
        for (String saved : List.of(
                KEY + "\n",
                KEY + "\r\n",
                "\uFEFF" + KEY,
                KEY.replace("=", ""),
                KEY.replace('+', '-').replace('/', '_'),
                KEY + "\n" + KEY)) {
            assertThat(withKeyFile(saved).secretsKeys()).isEqualTo(plain);
        }
        Config both = withKeyFile(KEY + "\n" + OTHER + "\n");
        assertThat(both.secretsKeys()).hasSize(2).startsWith(plain.get(0));
        assertThat(ConfigWarnings.of(both)).noneMatch(warning -> warning.contains("secret"));
        assertThat(both.toString()).doesNotContain(OTHER);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                                               | is empty
            MDEyMzQ1Njc4OTAxMjM0NQ==                                         | has 16 bytes
            00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff | is in hex
            correct.horse.battery                                            | has other characters
            """)
    void aFaultyKeyIsExplainedAndNotQuoted(String key, String flaw) {
        assertThatThrownBy(() -> withKeyFile(key + "\n"))
                .hasMessageContaining("secretsKey")
                .hasMessageContaining("must be 32 bytes in base64, but " + flaw)
                .hasMessageNotContainingAny("MDEy", "aabb", "horse");
    }

    @Test
    void theListOfKeysReloads() throws IOException {
        String rest = SHOPS.formatted("shopify") + "postgres: { url: 'postgres://localhost/forebay' }\nsecretsKey: ";
        Path path = Files.writeString(folder.resolve("forebay.yaml"), rest + OTHER);
        ConfigFile file = new ConfigFile(path, Map.of());

        Files.writeString(path, rest + "['" + KEY + "', " + OTHER + "]");
        file.poll();

        assertThat(file.poll().orElseThrow().secretsKeys()).hasSize(2);
    }

    private Config withKeyFile(String content) throws IOException {
        Path file = Files.writeString(folder.resolve("secrets.key"), content);
        return Configs.of(SHOPS.formatted("shopify") + "secretsKey: \"${file:" + file + "}\"");
    }
}
