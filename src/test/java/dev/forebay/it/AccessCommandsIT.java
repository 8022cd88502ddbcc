package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.Certificates;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.GatewaySetup.Exit;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The commands with users and with TLS. */
class AccessCommandsIT extends RolesTest {
    private static final String READY =
            "bash " + Path.of("scripts/image/forebay-ready").toAbsolutePath();

    @Test
    void aFileWithSeveralUsersNeedsToBeToldWhichYouAre() {
        GatewaySetup setup = stack.gateway().with(USERS).with("history: {}");
        RunningGateway gateway = setup.start();
        setup.with("admin: { port: " + gateway.admin().port() + " }");
        insertOldRows("jobs", "parked", 3);
        String event = GitHub.push(gateway, "github", "{}").header("Forebay-Request-Id");

        assertEnds(setup.run("whoami"), 1, "give --user with one of those in", "vera, otto, ada");
        assertEnds(setup.run("outbox", "discard", "--state", "parked", "--user", "vera"), 1, "needs the role operator");
        assertEnds(setup.run("outbox", "show", "jobs", "1", "--user", "vera"), 0, "parked-1", "withheld from a viewer");
        assertEnds(setup.run("events", "show", event, "--user", "vera"), 0, "accepted", "withheld from a viewer");
        assertEnds(setup.run("outbox", "discard", "--state", "parked", "--user", "otto"), 0, "3 rows");
        doAs("ada", gateway, "POST /queues/jobs/pause", "");

        setup.environment("FOREBAY_ADMIN_TOKEN", "vera-token");
        assertEnds(setup.run("whoami"), 0, "vera (viewer)");
        assertEnds(
                setup.run("audit", "--since", "1h"),
                0,
                "pauseDrain",
                "otto",
                "parked-1, parked-2 and 1 more",
                "state=parked");
        assertEnds(setup.run("audit", "--limit", "1"), 0, "pauseDrain", "Stopped at 1 record");
        assertThat(Jsons.parse(setup.run("audit", "--id", "parked-3", "--json").output())
                        .get("who")
                        .asText())
                .isEqualTo("otto");
    }

    @Test
    void theAdminPortSpeaksTlsToTheCommandsAndTheHealthCheck() throws IOException {
        Certificates files = Certificates.create(stack);
        String admin = "admin: { tls: { cert: '%s', key: '%s' }, users: { otto: { tokens: [t], role: operator } } }"
                .formatted(files.serverCert(), files.serverKey());
        GatewaySetup setup = stack.gateway().with(admin);
        int port = setup.startUnconnected().admin().port();
        Terminal shell = new Terminal(stack);
        Files.writeString(shell.file("empty.pem"), "");
        String whoami = "FOREBAY_ADMIN_TOKEN=t forebay whoami --url ";

        // The certificate does not cover 127.0.0.1.
        assertEnds(setup.with("admin: { port: " + port + " }").run("whoami"), 0, "otto (operator)");
        assertEnds(shell.run(whoami + "https://localhost:" + port + " --ca " + files.ca()), 0, "otto (operator)");
        assertEnds(shell.run(whoami + "https://127.0.0.1:" + port + " --ca " + files.ca()), 1, "No TLS connection");
        assertEnds(shell.run(whoami + "https://localhost:" + port), 1, "--ca names the authority");
        assertEnds(shell.run(whoami + "https://localhost:" + port + " --ca empty.pem"), 1, "has no certificate");
        assertEnds(shell.run(whoami + "http://localhost:" + port), 1, "needs https://");
        setup.with("admin: { tls: { cert: '%s', key: '%s' } }".formatted(files.clientCert(), files.clientKey()));
        assertEnds(setup.run("whoami"), 1, "No TLS connection");

        eventually(() -> assertEnds(shell.run("FOREBAY_ADMIN_PORT=" + port + " " + READY), 0, ""));
    }

    @Test
    void theHealthCheckTellsReadyFromUnreadyWithAndWithoutTls() {
        Certificates files = Certificates.create(stack);
        Terminal shell = new Terminal(stack);
        GatewaySetup setup = stack.gateway();
        assertEnds(shell.run("FOREBAY_ADMIN_PORT=" + setup.start().admin().port() + " " + READY), 0, "");

        setup.redis("redis://127.0.0.1:" + Terminal.freePort())
                .postgres("postgres://127.0.0.1:" + Terminal.freePort() + "/none");
        int plain = setup.startUnconnected().admin().port();
        setup.with("admin: { tls: { cert: '%s', key: '%s' } }".formatted(files.serverCert(), files.serverKey()));
        int secured = setup.startUnconnected().admin().port();

        assertEnds(shell.run("FOREBAY_ADMIN_PORT=" + plain + " " + READY), 1, "");
        assertEnds(shell.run("FOREBAY_ADMIN_PORT=" + secured + " " + READY), 1, "");
    }

    private static void assertEnds(Exit exit, int code, String... said) {
        assertThat(exit.output()).contains(said);
        assertThat(exit.code()).as(exit.output()).isEqualTo(code);
    }
}
