package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.Jobs;
import dev.forebay.fixture.PushEndpoint;
import dev.forebay.fixture.RunningGateway;
import org.junit.jupiter.api.Test;

/** What the dashboard shows of pushes. */
class DashboardPushesIT extends DashboardTest {
    @Test
    void theStateErrorsAndLatencyOfAPushAreShown() {
        PushEndpoint endpoint = PushEndpoint.create(stack);
        endpoint.handleWith(push -> push.answer(push.name().equals("good") ? 200 : 500, ""));
        RunningGateway gateway = withQueues("jobs: { push: { url: '%s' } }".formatted(endpoint.url()))
                .start();
        visit(gateway);
        browser.awaitText("#pushes tbody tr", "jobs", "Pushing", "0 of 10", "unknown");

        gateway.add("jobs", Jobs.array(job("good"), job("good"), job("bad")));
        awaitLines("#pushes [data-label=Completed], #pushes [data-label=Failed]", "2", "1");
        browser.awaitText("#pushes tbody tr", "The endpoint answered 500");
        assertThat(browser.texts("#pushes [data-label=Latency]").get(0)).matches("[0-9.]+ ?m?s");

        endpoint.close();
        gateway.add("jobs", job("good"));
        browser.awaitText("#pushes tbody tr", "Unreachable");
        browser.awaitText("main", "A push endpoint cannot be reached");
        assertThat(browser.texts("main").get(0)).doesNotContain("in-the-url");
    }
}
