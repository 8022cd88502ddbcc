package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.GitHub;
import dev.forebay.fixture.RunningGateway;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The dashboard offers each user what their role may do, and shows who changed what. */
class DashboardRolesIT extends DashboardTest {
    private static final String DATA = "{\"card\":\"4242-4242\"}";

    @ParameterizedTest
    @CsvSource({"vera, viewer", "otto, operator", "ada, admin"})
    void eachRoleIsOfferedOnlyWhatItMayDo(String user, String role) {
        boolean acts = !role.equals("viewer");
        boolean erases = role.equals("admin");
        RunningGateway gateway = withQueues("shared: {}")
                .with(RolesTest.USERS)
                .with(TenantTest.SHOPS)
                .with("history: {}")
                .start();
        TenantTest.put(gateway, "acme", "s");
        insertOldRows("jobs", "parked", 1);
        giveUp(gateway, "events", "readers", "letter");
        gateway.add("jobs", job("work", DATA, "{\"jobId\":\"one\"}")).id();
        String event = GitHub.push(gateway, "github", DATA).header("Forebay-Request-Id");
        RolesTest.doAs(
                "ada", gateway, "POST /splits", "{\"queue\":\"shared\",\"match\":" + DATA + ",\"lease\":\"1h\"}");
        answer(gateway, "POST /queues/events/pause");

        open(gateway);
        signIn(user + "-token");
        awaitLines("#user", user + " " + role);
        browser.awaitText("#queues [data-queue=events]", "Paused");
        awaitButtons(JOBS + " .actions", acts ? "Pause,Flush" : "");
        awaitButtons("#queues [data-queue=events] .actions", acts ? "Resume,Flush" : "");
        browser.awaitText("#splits", acts ? "4242-4242" : "withheld");
        awaitButtons("#splits", acts ? "End" : "");

        browser.select("#outbox [name=state]", "parked");
        browser.awaitText(ROWS, "parked-1");
        awaitButtons(ROWS, acts ? "Inspect,Retry,Discard" : "Inspect");
        awaitButtons("#outbox .footer", acts ? "Retry all that match,Discard all that match" : "");
        browser.press(ROWS, "Inspect");
        closeDialogThatSays(acts ? "Data as stored" : "shown to operators", acts ? "Set priority,Close" : "Close");

        findJob("jobs", "one");
        closeDialogThatSays(acts ? "4242-4242" : "shown to operators", acts ? "Set priority,Close" : "Close");

        browser.press("#consumers", "1");
        browser.awaitText("#letters tbody", acts ? "no such customer" : "withheld");
        awaitButtons("#letters", acts ? "Close,Inspect,Retry,Discard,Retry all,Discard all" : "Close,Inspect");
        browser.press("#letters", "Inspect");
        closeDialogThatSays(acts ? "no such customer" : "shown to operators", "Close");

        browser.evaluate("location.hash = '#/events?source=github'");
        browser.awaitText("#events tbody", "accepted");
        assertThat(browser.texts("#search [name=text]")).hasSize(acts ? 1 : 0);
        awaitButtons(
                "#events .footer", (acts ? "Replay all that match" : "") + (erases ? ",Erase all that match" : ""));

        browser.evaluate("location.hash = '#/events/" + event + "'");
        browser.awaitText("#body", acts ? "4242-4242" : "shown to operators");
        awaitButtons("#way .heading", (acts ? "Replay" : "") + (erases ? ",Erase" : ""));

        browser.click("nav a:text-is('Tenants')");
        browser.awaitText("#tenants tbody", "acme");
        awaitButtons("#tenants tbody", erases ? "Outbox rows,Change secrets,Remove" : "Outbox rows");
        awaitButtons("#tenants .heading", erases ? "Add a tenant" : "");
    }

    @Test
    void aChangeOfRoleReachesAnOpenPage() {
        GatewaySetup setup = stack.gateway().with(RolesTest.USERS);
        RunningGateway gateway = setup.start();
        open(gateway);
        signIn("otto-token");
        awaitButtons(JOBS + " .actions", "Pause,Flush");

        setup.with("admin: { users: { otto: { role: viewer } } }").reload(gateway);

        awaitLines("#user", "otto viewer");
        browser.awaitText(JOBS, "jobs");
        awaitButtons(JOBS + " .actions", "");
    }

    @Test
    void theAuditViewShowsWhoChangedWhatAsText() {
        RunningGateway gateway = withQueues("").with(RolesTest.USERS).start();
        gateway.add("jobs", job("work", "{\"jobId\":\"<b>one\"}")).id();
        gateway.answer("DELETE /jobs/jobs/%3Cb%3Eone");
        open(gateway);
        signIn("otto-token");
        browser.press(JOBS, "Pause");
        browser.awaitText("#notice", "Paused");

        browser.click("nav a:text-is('Audit')");
        awaitLines("#audit tbody th", "pauseDrain", "cancelJob");
        awaitLines("#audit [data-label=Who]", "otto", "tests (client)");
        awaitLines("nav [aria-current]", "Audit");

        browser.fill("#audit [name=id]", "<b>one");
        browser.fill("#audit [name=since]", "1h");
        browser.press("#audit", "Search");
        awaitLines("#audit [data-label=Ids]", "<b>one");
        assertThat(browser.evaluate("location.hash").asText()).isEqualTo("#/audit?id=%3Cb%3Eone&since=1h");
        browser.press("#audit", "Inspect");
        closeDialogThatSays("state=cancelled", "Close");
    }

    private static void awaitButtons(String within, String names) {
        eventually(() -> assertThat(browser.texts(within + " button"))
                .as(within)
                .isEqualTo(names.isEmpty() ? List.of() : List.of(names.split(",", -1))));
    }

    private static void closeDialogThatSays(String text, String buttons) {
        browser.awaitText("dialog", text);
        awaitButtons("dialog", buttons);
        browser.press("dialog", "Close");
    }
}
