package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigFileTest {
    private static final String SETTINGS = """
            postgres: { url: "postgres://localhost/forebay" }
            queues: { q: { defaults: { attempts: 3 } } }
            sources: { s: { provider: none, routes: [{ queue: q }] } }
            clients: { c: { tokens: [first] } }
            """;

    @TempDir
    Path folder;

    @Test
    void aChangeIsGivenOnceAndOnlyAfterItHasSettled() throws IOException {
        ConfigFile file = open(SETTINGS);
        assertThat(settled(file)).isEmpty();

        write(SETTINGS.substring(0, SETTINGS.indexOf("clients")));
        assertThat(file.poll()).isEmpty();
        write(SETTINGS.replace("first", "second"));

        assertThat(tokenOf(settled(file))).isEqualTo("second");
        assertThat(settled(file)).isEmpty();
    }

    @Test
    void reloadedRoutesLeadToTheReloadedQueues() throws IOException {
        ConfigFile file = open(SETTINGS);

        write(SETTINGS.replace("attempts: 3 } }", "attempts: 4 } }, added: {}"));
        Config reloaded = settled(file).orElseThrow();

        assertThat(reloaded.queues().find("added")).isNotNull();
        assertThat(reloaded.sources().get("s").routes().get(0).queue())
                .isSameAs(reloaded.queues().find("q"))
                .isNotEqualTo(file.atStart().queues().find("q"));
    }

    @Test
    void aQueueThatWasNotEditedStaysEqualWithItsOwnRedis() throws IOException {
        String settings =
                SETTINGS.replace("defaults:", "maxWaiting: 9, redis: { url: 'rediss://u:p@other/2' }, defaults:");
        ConfigFile file = open(settings);

        write(settings.replace("first", "second"));

        assertThat(settled(file).orElseThrow().queues().find("q"))
                .isEqualTo(file.atStart().queues().find("q"));
    }

    @Test
    void aSecretBehindASwappedLinkIsReloaded() throws IOException {
        for (String version : List.of("one", "two")) {
            Path token = Files.writeString(
                    Files.createDirectory(folder.resolve(version)).resolve("token"), version);
            Files.setLastModifiedTime(token, FileTime.fromMillis(0));
        }
        Path data = Files.createSymbolicLink(folder.resolve("..data"), Path.of("one"));
        Files.createSymbolicLink(folder.resolve("token"), Path.of("..data/token"));
        ConfigFile file = open(SETTINGS.replace("first", "'${file:token}'"));

        Path next = Files.createSymbolicLink(folder.resolve("..data_tmp"), Path.of("two"));
        Files.move(next, data, StandardCopyOption.ATOMIC_MOVE);

        assertThat(tokenOf(settled(file))).isEqualTo("two");
    }

    @Test
    void aMissingFileIsReportedOnceAndTakenWhenItArrives() throws IOException {
        ConfigFile file = open(SETTINGS);
        Files.delete(file.path());
        assertThatThrownBy(() -> settled(file)).hasMessage("the file does not exist");
        write(SETTINGS.replace("first", "'${file:token}'"));
        assertThatThrownBy(() -> settled(file)).hasMessageContaining("needs the file token");
        assertThat(settled(file)).isEmpty();

        Files.writeString(folder.resolve("token"), "late\n");

        assertThat(tokenOf(settled(file))).isEqualTo("late");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            //localhost  | //user:password@localhost           | postgres.url
            postgres: {  | postgres: { timeout: 1s, schema: s, | postgres.schema, postgres.timeout
            """)
    void aChangeThatNeedsARestartIsNamedUntilItIsUndone(String from, String to, String named) throws IOException {
        ConfigFile file = open(SETTINGS);
        write(SETTINGS.replace(from, to).replace("first", "second"));
        assertThatThrownBy(() -> settled(file)).hasMessage("a restart is needed to change " + named);

        write(SETTINGS.replace("first", "second"));

        assertThat(tokenOf(settled(file))).isEqualTo("second");
    }

    @Test
    void aRenewedCertificateNeedsARestart() throws IOException {
        Files.writeString(folder.resolve("ca.pem"), "-----BEGIN CERTIFICATE----- one");
        ConfigFile file = open(SETTINGS + "redis: { url: 'rediss://localhost', tls: { ca: ca.pem } }");
        Files.writeString(folder.resolve("ca.pem"), "-----BEGIN CERTIFICATE----- two");

        assertThatThrownBy(() -> settled(file)).hasMessage("a restart is needed to change redis.tls.ca");
    }

    @Test
    void aDeviceIsNotReadAgain() throws IOException {
        assertThat(open(SETTINGS).isReloadable()).isTrue();
        assertThat(open(SETTINGS + "admin: { token: '${file:/dev/null}' }").isReloadable())
                .isFalse();
    }

    private ConfigFile open(String yaml) throws IOException {
        return new ConfigFile(write(yaml), Map.of());
    }

    private Path write(String yaml) throws IOException {
        return Files.writeString(folder.resolve("forebay.yaml"), yaml);
    }

    private static Optional<Config> settled(ConfigFile file) {
        assertThat(file.poll()).isEmpty();
        return file.poll();
    }

    private static String tokenOf(Optional<Config> config) {
        return config.orElseThrow().clients().get(0).tokens().get(0).value();
    }
}
