package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.config.AdminConfig.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdminConfigTest {
    private static final String QUEUES = "queues: { q: {} }\n";

    @Test
    void theTokenIsAnAdminBesideTheUsers() {
        AdminConfig admin = Configs.of(
                        QUEUES + "admin: { token: a, users: { zoë@example.com: { tokens: [b, c], role: Viewer } } }")
                .admin();

        assertThat(admin.userOf("Bearer a").role()).isEqualTo(Role.ADMIN);
        assertThat(admin.userOf("Bearer c").name()).isEqualTo("zoë@example.com");
        assertThat(admin.userOf("Bearer c").role()).isEqualTo(Role.VIEWER);
        assertThat(admin.userOf("Bearer ")).isNull();
        assertThat(admin.userOf(null)).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            admin: { token: s3cret, users: { a: { tokens: s3cret, role: viewer } } }                      | admin.users.a.tokens | shares a token with admin.token
            admin: { users: { a: { tokens: s3cret, role: admin }, b: { tokens: s3cret, role: viewer } } } | admin.users.b.tokens | shares a token with the user a
            admin: { users: { a: { tokens: s3cret } } }                                                   | admin.users.a.role   | is required
            admin: { users: { a: { tokens: s3cret, role: root } } }                                       | admin.users.a.role   | viewer, operator, admin
            admin: { users: { a: { role: viewer } } }                                                     | admin.users.a.tokens | at least one
            admin: { users: { a: { tokens: [""], role: viewer } } }                                       | admin.users.a.tokens | ''
            admin: { users: { admin.token: { tokens: s3cret, role: viewer } } }                           | admin.users          | needs a name
            admin: { tls: { ca: x } }                                                                     | admin.tls.cert       | is required
            audit: { keep: 0s }                                                                           | audit.keep           | ''
            clients: { c: { tokens: s3cret, read: absent } }                                              | clients.c.read       | names no queue
            """)
    void aMistakeIsNamedWithoutItsSecret(String settings, String path, String flaw) {
        assertThat(Configs.mistakesIn(QUEUES + settings))
                .anySatisfy(mistake -> assertThat(mistake).startsWith(path).contains(flaw))
                .noneMatch(mistake -> mistake.contains("s3cret"));
    }

    @Test
    void usersChangeWithoutARestart(@TempDir Path folder) throws IOException {
        String start = QUEUES + "disk: { path: d }\n";
        Path path = Files.writeString(folder.resolve("forebay.yaml"), start);
        ConfigFile file = new ConfigFile(path, Map.of());

        Files.writeString(path, start + "admin: { users: { a: { tokens: [t], role: operator } } }");
        file.poll();

        assertThat(file.poll().orElseThrow().admin().userOf("Bearer t").role()).isEqualTo(Role.OPERATOR);
    }
}
