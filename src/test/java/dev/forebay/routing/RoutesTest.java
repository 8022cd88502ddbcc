package dev.forebay.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.forebay.base.Json;
import dev.forebay.config.Config;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Routes, and the fanout that they fill. */
class RoutesTest {
    private static final long ARRIVAL = 1_700_000_000_000L;

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', nullValues = "none", textBlock = """
            events: ["invoice.*"] => invoice.paid => {} => true
            events: ["invoice.*", login] => login => none => true
            events: ["invoice.*"] => refund.paid => {} => false
            events: ["*"] => none => {} => false
            match: { a: ^x, b: "1", c: "true" } => t => {"a": "xy", "b": 212, "c": true} => true
            match: { a: ^x, b: "1" } => t => {"a": "xy", "b": 2} => false
            match: { a: ".*" } => t => {"b": 1} => false
            match: { a: ".*" } => t => {"a": [1]} => false
            when: .a => t => {"a": 0} => true
            when: .a => t => {"a": false} => false
            when: .a => t => {} => false
            when: empty => t => {} => false
            when: "true" => t => none => false
            when: '[$type, $headers["x-tenant"], $query.v] == ["t", "test", "2"]' => t => {} => true
            events: [login], when: 'error("not reached")' => t => {} => false
            match: { a: x }, when: 'error("not reached")' => t => {} => false
            """)
    void aRouteTakesAnEventThatMeetsAllItsConditions(String conditions, String type, String body, boolean taken) {
        Fanout fanout = route("- { queue: a, " + conditions + " }", event(type, body));

        assertThat(fanout.jobs()).hasSize(taken ? 1 : 0);
        assertThat(fanout.unmatched()).hasSize(taken ? 0 : 1);
        assertThat(fanout.faults()).isEmpty();
    }

    @Test
    void otherwiseTakesOnlyTheEventsThatNoOtherRouteHas() {
        Fanout fanout =
                route("""
                - { queue: s, otherwise: true, events: [rest] }
                - { queue: a, when: .a }
                - { queue: b, when: .b }
                """, event("x", "{}"), event("rest", "{\"a\":1,\"b\":1}"), event("rest", "{}"), event("x", "{}"));

        assertThat(fanout.jobs())
                .extracting(RoutedJob::index, RoutedJob::route)
                .containsExactly(tuple(1, "a"), tuple(1, "b"), tuple(2, "s"));
        assertThat(fanout.unmatched()).containsExactly(0, 3);
    }

    @Test
    void optionsOfTheProducerGoOverComputedOnesThenTheRoutesThenTheQueues() {
        Fanout fanout = route(
                "- { queue: a, opts: { priority: 9, delay: 9, lifo: true }, optsFrom: '{ priority: .p, delay: .p }' }",
                event("t", "{\"p\":5}", "{\"delay\":1}"));

        assertThat(Json.tree(fanout.jobs().get(0).job().options().json()))
                .isEqualTo(Json.tree("{\"delay\":1,\"priority\":5,\"lifo\":true,\"attempts\":3}"));
    }

    @Test
    void aProducersOptionAppliesOnlyWhereTheQueueSupportsIt() {
        Fanout fanout = route("- { queue: b }\n- { queue: s }", event("t", "{}", "{\"lifo\":true}"));

        assertThat(fanout.jobs())
                .extracting(routed -> routed.job().options().json())
                .containsExactly("{\"lifo\":true}", "{}");
    }

    @Test
    void jobsWithEqualOptionsShareThemAndDifferentOnesCountAsMade() {
        String routes = "- { queue: a, opts: { attempts: 2 } }";
        RoutedEvent delayed = event("t", "{}", "{\"delay\":1}");

        Fanout alike = route(routes, delayed, delayed);
        Fanout different = route(routes, delayed, event("t", "{}", "{\"delay\":2}"));

        assertThat(alike.jobs().get(0).job().options())
                .isSameAs(alike.jobs().get(1).job().options());
        assertThat(different.madeBytes()).isPositive().isEqualTo(2 * alike.madeBytes());
    }

    @Test
    void theErrorOfAFailedExpressionCountsAsMade() {
        Fanout fanout = route("- { queue: a, data: 'error(.)' }", event("t", '"' + "x".repeat(900) + '"', "{}"));

        assertThat(fanout.madeBytes()).isGreaterThan(900);
    }

    @Test
    void onlyDataThatARouteMakesCountsAsMade() {
        Fanout fanout = route(
                "- { queue: a, jobName: bill, data: '{ n: .total }' }\n- { queue: b }", event("t", "{\"total\":1.10}"));

        assertThat(fanout.jobs())
                .extracting(routed -> routed.job().name(), routed -> dataOf(routed.job()))
                .containsExactly(tuple("bill", "{\"n\":1.10}"), tuple("name", "{\"total\":1.10}"));
        assertThat(fanout.madeBytes()).isEqualTo("{\"n\":1.10}".length());
    }

    @Test
    void eachJobHasTheEventsTimesAndTheKeyForItsRoute() {
        Fanout fanout = route("- { queue: a }\n- { queue: b }", event("t", "{}"));

        assertThat(fanout.jobs())
                .extracting(RoutedJob::job)
                .extracting(Job::key, Job::arrivedAt, Job::eventAt)
                .containsExactly(tuple(keyOf("a"), ARRIVAL, ARRIVAL - 5), tuple(keyOf("b"), ARRIVAL, ARRIVAL - 5));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            when: .a + 1, data: "1" => when: it raised an error
            optsFrom: '{ priority: 1 }', data: .a + 1 => data: it raised an error
            optsFrom: '{ priority: .a }', data: "1" => optsFrom: opts.priority
            optsFrom: .a => optsFrom: opts
            """)
    void aFailedExpressionLeavesTheEventAsItCameWithAnErrorAndLogsNoneOfIt(String expressions, String error) {
        Fanout fanout = route(
                "- { queue: b, " + expressions + " }\n- { queue: a }\n- { queue: s, otherwise: true }",
                event("t", "{\"a\":\"secret\"}"));

        assertThat(fanout.jobs()).extracting(RoutedJob::route).containsExactly("b", "a");
        Job failed = fanout.jobs().get(0).job();
        assertThat(FailedRoute.read(failed.error()).message()).startsWith("route b, " + error);
        assertThat(dataOf(failed)).isEqualTo("{\"a\":\"secret\"}");
        assertThat(failed.options().json()).isEqualTo("{}");
        assertThat(fanout.jobs().get(1).job().error()).isNull();
        assertThat(fanout.faults())
                .singleElement()
                .asString()
                .contains("the route b failed")
                .doesNotContain("secret");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            events: [x] => false => false
            match: { a: x } => false => true
            when: .a => true => true
            data: .a => true => false
            optsFrom: .a => true => false
            """)
    void onlyCheapRoutingMayStayOnAnEventLoop(String settings, boolean hasExpressions, boolean limitsBody) {
        Routes routes = routesOf(Samples.withRoutes("- { queue: b }\n- { queue: a, " + settings + " }"));

        assertThat(routes.hasExpressions()).isEqualTo(hasExpressions);
        assertThat(routes.maxQuickBody()).isEqualTo(limitsBody ? 16_384 : Integer.MAX_VALUE);
    }

    @Test
    void whatFailedJobsKeepOfTheirRequestIsBounded() {
        RoutedEvent[] events = new RoutedEvent[33];
        Arrays.fill(events, event("t".repeat(1 << 20), "{}"));

        assertThat(route("- { queue: a, data: error(1) }", events).isTooLarge()).isTrue();
    }

    private static Fanout route(String yaml, RoutedEvent... events) {
        Config config = Samples.withRoutes(yaml);
        Evaluation evaluation = new Evaluation(config.server(), Samples.REQUEST);
        Fanout fanout = new Fanout();
        for (RoutedEvent event : events) {
            routesOf(config).route(event, evaluation, fanout);
        }
        return fanout;
    }

    private static Routes routesOf(Config config) {
        return new Routes(config.topics().get("t").routes());
    }

    private static RoutedEvent event(String type, String body) {
        return event(type, body, "{}");
    }

    private static RoutedEvent event(String type, String body, String options) {
        return new RoutedEvent(
                Samples.input(type, body),
                "name",
                String.valueOf(body).getBytes(UTF_8),
                JobOptions.parse(Json.tree(options)),
                ARRIVAL,
                ARRIVAL - 5,
                route -> keyOf(route.id()));
    }

    private static IdempotencyKey keyOf(String route) {
        return IdempotencyKey.of(ARRIVAL + 1000, route);
    }

    private static String dataOf(Job job) {
        return new String(job.data(), UTF_8);
    }
}
