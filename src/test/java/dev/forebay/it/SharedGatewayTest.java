package dev.forebay.it;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.RunningGateway;
import dev.forebay.fixture.Stack;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;

/** One gateway for all the tests of a class. Its sources write to the stream {@code events}, which each finds empty. */
@Timeout(420)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SharedGatewayTest {
    final Stack stack = new Stack();
    GatewaySetup setup;
    RunningGateway gateway;

    abstract void configure(GatewaySetup setup);

    @BeforeAll
    void startGateway() {
        setup = stack.gateway().with("server: { publicUrl: '" + Sender.PUBLIC_URL + "' }");
        configure(setup);
        gateway = setup.start();
    }

    @BeforeEach
    void emptyStream() {
        stack.redis().call("DEL", "events");
    }

    @AfterAll
    void stopEverything() {
        stack.close();
    }

    /** The data of the jobs in the stream. */
    List<JsonNode> envelopes() {
        return field("data").stream().map(Jsons::parse).toList();
    }

    List<String> jobNames() {
        return field("name");
    }

    void assertRefused(Hook hook) {
        assertThat(hook.sendTo(gateway).status()).isEqualTo(401);
        assertNothingStored();
    }

    void assertNothingStored() {
        assertThat(envelopes()).isEmpty();
        assertThat(stack.postgres().outbox("pending")).isEmpty();
    }

    /** A busy machine may send a job through the outbox. */
    private List<String> field(String name) {
        eventually(() -> assertThat(stack.postgres().outbox("pending")).isEmpty());
        return stack.redis().entries("events").stream()
                .map(entry -> entry.get(name))
                .toList();
    }
}
