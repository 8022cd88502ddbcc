package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewayProcess;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Hook;
import dev.forebay.fixture.OutboxStore;
import dev.forebay.fixture.Release;
import dev.forebay.fixture.RunningGateway;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Some presets tell events apart by more than a release did, whose records must go on stopping repeats. */
@DefaultTimeouts
class FormerKeyIT extends HistoryTest {
    private static final String SETTINGS = """
            queues: { live: { type: pubsub } }
            sources:
              github: { routes: [{ queue: events }] }
              named: { provider: none, dedup: { id: '.id // $headers["x-id"]' }, routes: [{ queue: events }] }
              whole: { provider: meta, secrets: ["${WEBHOOK_SECRET}"], unbatch: false, routes: [{ queue: events }] }
              live: { provider: github, secrets: ["${WEBHOOK_SECRET}"], routes: [{ queue: live }] }
            """;

    @Test
    void aRepeatOfWhatFormat1AcceptedIsDroppedOnEveryWay() {
        GatewaySetup setup = withAdminToken().with(SETTINGS);
        List<Sender> senders = List.of(
                Sender.META, Sender.TELEGRAM, Sender.SLACK, Sender.SENDGRID, Sender.MICROSOFT_GRAPH, Sender.STRIPE);
        senders.forEach(sender -> setup.with(sender.source()));
        List<Hook> hooks = new ArrayList<>(
                senders.stream().map(sender -> sender.signed(sender.sample())).toList());
        hooks.add(fromGitHub("github", "1", "{}"));
        hooks.add(fromGitHub(
                "whole",
                "1",
                "{\"entry\":[{\"changes\":[{\"value\":{\"statuses\":[{\"id\":\"a\"},{\"id\":\"b\"}]}}]}]}"));
        hooks.add(Hook.json("/hooks/named", "{}").with("x-id", "cafÃ©"));
        hooks.add(Hook.json("/hooks/named", "{\"id\":\"thé\"}"));
        Hook published = fromGitHub("live", "1", "{}");
        GatewayProcess old = setup.running(Release.FORMAT_1).spawn();
        hooks.forEach(hook -> assertThat(hook.sendTo(old).isAcknowledgement()).isTrue());
        assertThat(published.sendTo(old).outcome()).isEqualTo("200 published");
        postgres.awaitEmptyOutbox();
        old.kill();
        List<String> accepted = redis.streamed("events");
        assertThat(accepted).hasSameSizeAs(hooks);

        FaultProxy network = stack.proxyTo(redis);
        GatewaySetup upgraded = withAdminToken().with(SETTINGS).redis(network.url());
        senders.forEach(sender -> upgraded.with(sender.source()));
        RunningGateway gateway = upgraded.start();

        hooks.forEach(hook -> assertThat(hook.sendTo(gateway).header("Forebay-Status"))
                .as(hook.path())
                .isEqualTo("duplicate"));
        assertThat(published.sendTo(gateway).outcome()).isEqualTo("200 duplicate");
        cutOff(gateway, network);
        hooks.forEach(hook ->
                assertThat(hook.sendTo(gateway).header("Forebay-Status")).isEqualTo("deferred"));
        network.restore();
        postgres.awaitEmptyOutbox();
        assertThat(redis.streamed("events")).isEqualTo(accepted);
    }

    @Test
    void recordsWithAFormerKeyArePackedAndStillTellPayloadsApart() {
        RunningGateway gateway = withAdminToken().with(SETTINGS).sweepingOften().start();
        List<Hook> hooks = IntStream.range(0, 40)
                .mapToObj(app -> fromGitHub("github", "shared", "{\"app\":" + app + "}"))
                .toList();
        hooks.forEach(hook -> hook.sendTo(gateway));

        eventually(() -> assertThat(redis.texts("KEYS", "*marks")).contains("forebay:events:packed-marks"));
        hooks.forEach(hook -> hook.sendTo(gateway));

        postgres.awaitEmptyOutbox();
        assertThat(redis.streamed("events")).hasSize(40).doesNotHaveDuplicates();
    }

    /** A source without a scope writes the records that a release did. */
    @ParameterizedTest
    @EnumSource(OutboxStore.Kind.class)
    void aRepeatThatWaitsOutOfTurnKeepsTheFormerRecordPastItsWindow(OutboxStore.Kind kind) {
        store = stack.useOutbox(kind);
        String source = "sources: { github: { provider: %s, dedup: { window: 5s }, routes: [{ queue: events }] } }";
        GatewaySetup setup = withAdminToken()
                .sweepingOften()
                .with("providers: { earlier: { extends: github, scope: [] } }")
                .with(source.formatted("earlier"));
        RunningGateway gateway = setup.start();
        eventually(() -> assertThat(gateway.add("jobs", job("work")).outcome()).isEqualTo("201 enqueued"));
        fromGitHub("github", "needed", "{\"n\":1}").sendTo(gateway);
        fromGitHub("github", "unneeded", "{\"n\":2}").sendTo(gateway);
        setup.with(source.formatted("github"))
                .with("queues: { events: { maxJobSize: 1 } }")
                .reload(gateway);
        assertThat(fromGitHub("github", "needed", "{\"n\":1}").sendTo(gateway).outcome())
                .isEqualTo("200 parked");

        eventually(
                () -> assertThat(redis.number("ZCARD", "forebay:events:marks")).isEqualTo(1));
        setup.with("queues: { events: { maxJobSize: 1MB } }").reload(gateway);
        answer(gateway, "POST /outbox/retry");

        store.awaitEmptyOutbox();
        assertThat(redis.streamed("events")).hasSize(2);
    }
}
