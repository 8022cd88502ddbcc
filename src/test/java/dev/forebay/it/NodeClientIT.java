package dev.forebay.it;

import static dev.forebay.fixture.FlakyProxy.Step.BAD_GATEWAY;
import static dev.forebay.fixture.FlakyProxy.Step.GATEWAY_TIMEOUT;
import static dev.forebay.fixture.FlakyProxy.Step.HOLD_REPLY;
import static dev.forebay.fixture.FlakyProxy.Step.LOSE_REPLY;
import static dev.forebay.fixture.FlakyProxy.Step.PASS;
import static dev.forebay.fixture.FlakyProxy.Step.RATE_LIMIT;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.FlakyProxy;
import dev.forebay.fixture.FlakyProxy.Seen;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.Jsons;
import dev.forebay.fixture.NodeApp;
import dev.forebay.fixture.RunningGateway;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The programs check what the client gives them, and the tests check what reached Redis. */
class NodeClientIT extends IntegrationTest {
    private static final String PRELUDE = """
            import assert from "node:assert/strict";
            import { inspect } from "node:util";
            import { FlowProducer, ForebayError, Queue } from "forebay";
            const numbered = (length, padding = "") =>
              Array.from({ length }, (_, n) => ({ name: "work", data: { n, padding } }));
            const errorOf = (call) => call.then(() => assert.fail("it succeeded"), (error) => error);
            const range = (from, to) => Array.from({ length: to - from }, (_, n) => from + n);
            """;

    private static NodeApp app;

    private RunningGateway gateway;

    @BeforeAll
    static void install() {
        app = new NodeApp();
    }

    @AfterAll
    static void uninstall() {
        app.close();
    }

    @Test
    void programWrittenForBullMqAddsItsJob() {
        gateway = setup("{}").start();

        String id = run("""
                const queue = new Queue("jobs", {
                  connection: { url: "redis://127.0.0.1:1", token: "not-ours" },
                  prefix: "bull",
                  defaultJobOptions: { attempts: 3, keepLogs: 1, jobId: "for-all" },
                });
                await queue.on("error", assert.fail).waitUntilReady();
                const job = await queue.add("greet", { to: "Zoë" }, { keepLogs: 2 });
                assert.deepEqual(JSON.parse(JSON.stringify(job)), {
                  id: job.id, name: "greet", data: { to: "Zoë" }, opts: { attempts: 3, keepLogs: 2 },
                  queueName: "jobs", status: "enqueued",
                });
                assert.deepEqual(await queue.addBulk([]), []);
                await queue.close();
                await queue.disconnect();
                console.log(job.id);
                """);

        assertThat(stack.bullMq("jobs").work().finish()).singleElement().satisfies(job -> {
            assertThat(job.id()).isEqualTo(id).isNotEqualTo("for-all");
            assertThat(job.data().path("to").asText()).isEqualTo("Zoë");
            assertThat(job.opts().path("attempts").asInt()).isEqualTo(3);
        });
    }

    @Test
    void requireGivesTheSameClassesAndOptionsNameTheGateway() {
        gateway = setup("{}").start();

        app.start(stack, "main.cjs", """
                        const assert = require("node:assert/strict");
                        const { Queue } = require("forebay");
                        const { URL: url, TOKEN: token } = process.env;
                        assert.throws(() => new Queue("jobs", { connection: { host: "redis" } }), /FOREBAY_URL/);
                        assert.throws(() => new Queue("jobs", { url }), /FOREBAY_TOKEN/);
                        import("forebay").then(async (imported) => {
                          assert.equal(imported.Queue, Queue);
                          await new Queue("jobs", { url: `${url}/`, token }).add("a", {}, { jobId: "top" });
                          await new Queue("jobs", { connection: { url, token } }).add("a", {}, { jobId: "nested" });
                        });
                        """, Map.of("URL", url(), "TOKEN", RunningGateway.TOKEN))
                .awaitSuccess();

        assertThat(redis.waiting("jobs")).containsExactly("top", "nested");
    }

    @Test
    void typesAcceptWhatBullMqDoesAndRefuseMistakes() {
        app.typeCheck(Path.of("src/test/node/client-types.ts"));
    }

    @Test
    void closeWaitsForAnAddThatIsUnderWay() {
        gateway = setup("{}").start();

        run("""
                const queue = new Queue("jobs");
                queue.add("work", {}, { jobId: "last" });
                await queue.close();
                process.exit();
                """);

        assertThat(redis.waiting("jobs")).containsExactly("last");
    }

    @Test
    void bigBatchIsSplitByCountAndByBytesAndKeepsItsOrder() {
        gateway = setup("{}").start();
        FlakyProxy proxy = FlakyProxy.before(gateway, stack);

        String ids = runAt(proxy.url(), """
                const given = numbered(2500);
                for (const job of given.slice(2000)) job.data.padding = "é".repeat(2500);
                const jobs = await new Queue("jobs").addBulk(given);
                assert.deepEqual(jobs.map((job) => job.data.n), range(0, 2500));
                console.log(jobs.map((job) => job.id).join());
                """);

        assertThat(redis.waiting("jobs")).containsExactly(ids.split(","));
        assertWaitingInOrder(2500);
        assertThat(proxy.seen()).hasSize(5).allMatch(request -> request.bytes() <= 1 << 20);
    }

    @Test
    void partsAreHalvedUntilTheGatewayTakesThem() {
        gateway = setup("server: { maxBodySize: 64KB }").start();

        run("""
                const given = [...numbered(900, "x".repeat(1000)), ...numbered(1, "x".repeat(100_000))];
                const error = await errorOf(new Queue("jobs").addBulk(given));
                assert.deepEqual([error.status, error.code, error.uncertain], [413, "body_too_large", []]);
                assert.deepEqual(error.added.map((job) => job.index), range(0, 900));
                """);

        assertWaitingInOrder(900);
        assertThat(gateway.metric("forebay_refusals_total", "code=body_too_large"))
                .as("refusals, of which there are few since the size is remembered")
                .isBetween(2.0, 6.0);
    }

    @Test
    void refusedBatchSaysWhichJobIsAtFaultAndWhichWereAdded() {
        gateway = setup("{}").start();

        String added = run("""
                const given = numbered(2500);
                given[1500].opts = { priority: -1 };
                const error = await errorOf(new Queue("jobs").addBulk(given));
                assert(error instanceof ForebayError);
                assert.deepEqual([error.status, error.code, error.field], [400, "invalid_job", "[1500].opts.priority"]);
                assert(error.detail.startsWith("[1500].opts.priority must be"));
                assert.deepEqual(error.uncertain, []);
                console.log(error.added.map((job) => job.id).join());

                given[1500] = { name: "work", data: 1n };
                await assert.rejects(new Queue("jobs").addBulk(given), TypeError);
                """);

        assertThat(redis.waiting("jobs")).hasSize(1000).containsExactly(added.split(","));
        assertThat(gateway.metric("forebay_refusals_total", "code=invalid_job")).isEqualTo(1);
    }

    @Test
    void batchOutlastsAnOutageOfBothStores() {
        FaultProxy toRedis = stack.proxyTo(redis);
        FaultProxy toPostgres = stack.proxyTo(postgres);
        gateway = setup("{}").redis(toRedis.url()).postgres(toPostgres.url()).start();
        toPostgres.cut();
        cutOff(gateway, toRedis);

        run("""
                const error = await errorOf(new Queue("jobs", { retryFor: 0 }).addBulk(numbered(2)));
                assert.deepEqual([error.status, error.code, error.added], [503, "unavailable", []]);
                assert.deepEqual(error.uncertain, [0, 1]);
                """);
        NodeApp.Running program = start(url(), "await new Queue('jobs', { retryFor: 1e5 }).addBulk(numbered(1500));");
        eventually(() -> assertThat(gateway.metric("forebay_refusals_total", "code=unavailable"))
                .isGreaterThan(2));
        toRedis.restore();
        toPostgres.restore();
        program.awaitSuccess();

        eventually(() -> assertWaitingInOrder(1500));
    }

    @Test
    void partThatWasStoredInPartNamesTheJobsThatAreSafe() {
        FaultProxy toPostgres = stack.proxyTo(postgres);
        gateway = setup("{}").postgres(toPostgres.url()).start();
        toPostgres.cut();

        String added = run("""
                // Of a stream's events, only a delayed one needs the outbox.
                const given = [{ name: "later", opts: { delay: 60_000 } }, { name: "now" }];
                const error = await errorOf(new Queue("events", { retryFor: 8000 }).addBulk(given));
                assert.deepEqual([error.status, error.uncertain], [503, [0]]);
                assert.deepEqual(error.added.map(({ index, status }) => [index, status]), [[1, "enqueued"]]);
                console.log(error.added[0].id);
                """);

        assertThat(redis.streamed("events")).containsExactly(added);
        assertThat(gateway.metric("forebay_refusals_total", "code=unavailable")).isGreaterThan(1);
    }

    @Test
    void jobThatWaitsInTheOutboxSaysWhy() {
        FaultProxy toRedis = stack.proxyTo(redis);
        gateway = setup("{}").redis(toRedis.url()).start();
        cutOff(gateway, toRedis);

        assertThat(run("""
                const { status, reason } = await new Queue("jobs").add("work", {});
                console.log(status, reason);
                """)).isEqualTo("deferred redis_unavailable");
    }

    @ParameterizedTest
    @ValueSource(strings = {"LOSE_REPLY", "HOLD_REPLY", "BAD_GATEWAY", "GATEWAY_TIMEOUT"})
    void partWhoseReplyIsLostIsSentAgainAndNoJobIsAddedTwice(FlakyProxy.Step loss) {
        gateway = setup("{}").start();
        FlakyProxy proxy = FlakyProxy.before(gateway, stack, PASS, loss);

        String ids = runAt(proxy.url(), """
                const jobs = await new Queue("jobs", { timeout: 5000 }).addBulk(numbered(2100));
                assert.equal(jobs[1000].status, "duplicate");
                console.log(jobs.map((job) => job.id).join());
                """);

        assertThat(redis.waiting("jobs")).containsExactly(ids.split(","));
        assertWaitingInOrder(2100);
    }

    @Test
    void retryAfterIsHonouredUnlessItIsBeyondTheBound() {
        gateway = setup("{}").start();
        FlakyProxy proxy = FlakyProxy.before(gateway, stack, RATE_LIMIT, RATE_LIMIT);

        runAt(proxy.url(), """
                const error = await errorOf(new Queue("jobs", { retryFor: 1900 }).add("work", {}));
                assert.deepEqual([error.status, error.uncertain], [429, []]);
                await new Queue("jobs").add("work", {});
                """);

        List<Seen> seen = proxy.seen();
        assertThat(seen).hasSize(3);
        assertThat(seen.get(2).key())
                .isEqualTo(seen.get(1).key())
                .isNotEqualTo(seen.get(0).key());
        assertThat(Duration.ofNanos(seen.get(2).nanoTime() - seen.get(1).nanoTime()))
                .isGreaterThanOrEqualTo(FlakyProxy.RETRY_AFTER);
    }

    @Test
    void errorsTellWhatIsUncertainAndContainNoSecret() {
        gateway = setup("{}").start();
        FlakyProxy proxy =
                FlakyProxy.before(gateway, stack, PASS, BAD_GATEWAY, GATEWAY_TIMEOUT, LOSE_REPLY, HOLD_REPLY);

        String printed = runAt(proxy.url(), """
                const queue = new Queue("jobs", { retryFor: 0 });
                const bulk = await errorOf(queue.addBulk(numbered(2100, "s3cret")));
                assert.deepEqual([bulk.added.length, bulk.uncertain], [1000, range(1000, 2000)]);
                const add = async (options) => new Queue("jobs", { retryFor: 0, ...options }).add("work", "s3cret");
                const errors = [bulk];
                for (const options of [{}, {}, { timeout: 1000 }, { token: "s3cret" }, { token: "s3cret\\nx" },
                                       { url: "http://user:s3cret@127.0.0.1" }]) {
                  errors.push(await errorOf(add(options)));
                }
                assert.deepEqual(errors.map((error) => `${error.status} ${error.code ?? error.name}`), [
                  "502 unexpected_reply", "504 unexpected_reply", "undefined unreachable", "undefined timeout",
                  "401 unauthorized", "undefined TypeError", "undefined TypeError",
                ]);
                console.log(inspect([queue, errors], { depth: null, showHidden: true, maxArrayLength: 9 }));
                """);

        assertThat(printed).contains("ForebayError").doesNotContain("s3cret", RunningGateway.TOKEN);
    }

    @Test
    void gatewayThatStaysDownIsGivenUpOn() {
        gateway = setup("{}").spawn();
        gateway.close();

        run("""
                const start = performance.now();
                const error = await errorOf(new Queue("jobs", { retryFor: 2000 }).add("work", {}));
                assert.deepEqual([error.code, error.uncertain], ["unreachable", []]);
                assert.match(error.message, /ECONNREFUSED/);
                const took = performance.now() - start;
                assert(took > 500 && took < 15_000, `it took ${took} ms`);
                """);
    }

    @Test
    void flowRunsChildrenFirstAndOnceAlthoughItsReplyWasLost() {
        gateway = setup("{}").start();
        FlakyProxy proxy = FlakyProxy.before(gateway, stack, LOSE_REPLY);

        String ids = runAt(proxy.url(), """
                const node = (name, children) => ({ name, queueName: "jobs", data: { name }, children });
                const root = await new FlowProducer({ connection: { host: "redis" } }).add(
                  node("root", [node("branch", [{ ...node("leaf", []), opts: { attempts: 7 } }])]),
                  { queuesOptions: { jobs: { defaultJobOptions: { attempts: 2 } } } },
                );
                const [branch] = root.children;
                const [leaf] = branch.children;
                assert.deepEqual(Object.keys(leaf), ["job"]);
                assert.deepEqual([leaf.job.name, leaf.job.queueName, leaf.job.data], ["leaf", "jobs", { name: "leaf" }]);
                console.log([leaf, branch, root].map(({ job }) => job.id).join());
                """);

        List<BullMq.Run> runs = stack.bullMq("jobs").work().finish();
        assertThat(proxy.seen()).hasSize(2);
        assertThat(runs).extracting(BullMq.Run::id).containsExactly(ids.split(","));
        assertThat(runs)
                .extracting(job -> job.name() + " " + job.opts().path("attempts"))
                .containsExactly("leaf 7", "branch 2", "root 2");
    }

    @Test
    void flowsInBulkStopAtTheFirstThatIsRefused() {
        gateway = setup("queues: { mail: {} }").start();

        run("""
                const flow = (jobId) =>
                  ({ name: "root", queueName: "jobs", children: [{ name: "send", queueName: "mail", opts: { jobId } }] });
                const flows = new FlowProducer({ prefix: "bull" });
                const nodes = await flows.addBulk([flow("a"), flow("b")]);
                assert.deepEqual(nodes.map(({ children: [{ job }] }) => `${job.queueName} ${job.id} ${job.status}`),
                                 ["mail a enqueued", "mail b enqueued"]);
                const error = await errorOf(flows.addBulk([flow("c"), { ...flow("d"), prefix: "other" }, flow("e")]));
                assert.deepEqual([error.status, error.added.map((root) => root.index)], [400, [0]]);
                await assert.rejects(new FlowProducer({ prefix: "other" }).add(flow("f")), { status: 400 });
                """);

        assertThat(redis.waiting("mail")).containsExactly("a", "b", "c");
    }

    @Test
    void schedulersAreWhatBullMqItselfReads() {
        gateway = setup("{}").start();

        String schedulers = run("""
                const queue = new Queue("jobs", { defaultJobOptions: { attempts: 2, delay: 500 } });
                const job = await queue.upsertJobScheduler("new year/1",
                  { pattern: "0 0 1 1 *", tz: "Europe/Oslo", limit: 5, startDate: "1 June 2090", endDate: new Date(4e12) },
                  { name: "toast", data: { glasses: 2 } });
                const toast = await queue.getJobScheduler("new year/1");
                assert.deepEqual([job.id, job.name], [`repeat:new year/1:${toast.next}`, "toast"]);
                assert.deepEqual(toast.template, { data: { glasses: 2 }, opts: { attempts: 2 } });
                assert.equal((await queue.upsertJobScheduler("gone", { every: 60_000 })).name, "gone");
                assert.equal(await queue.removeJobScheduler("gone"), true);
                assert.equal(await queue.removeJobScheduler("gone"), false);
                assert.equal(await queue.getJobScheduler("gone"), undefined);
                await assert.rejects(new Queue("nowhere").getJobScheduler("gone"), { code: "unknown_queue" });
                await assert.rejects(queue.removeJobScheduler(".."), TypeError);
                await assert.rejects(queue.upsertJobScheduler("bad", { every: 1000, endDate: "soon" }), { status: 400 });
                console.log(JSON.stringify(await queue.getJobSchedulers()));
                """);

        ObjectNode expected = (ObjectNode) stack.bullMq("jobs").queue("getJobScheduler", "new year/1");
        // The gateway leaves out an offset of 0.
        assertThat(Jsons.parse(schedulers)).containsExactly(expected.<ObjectNode>without("offset"));
    }

    @Test
    void schedulersAreListedAcrossPagesInEitherOrder() {
        gateway = setup("{}").start();

        run("""
                const queue = new Queue("jobs");
                for (const n of range(0, 230)) {
                  await queue.upsertJobScheduler(`s${n}`, { every: 1000, startDate: 4e12 + 1000 * n });
                }
                const list = async (...slice) => (await queue.getJobSchedulers(...slice)).map(({ key }) => +key.slice(1));
                assert.deepEqual(await list(), range(0, 230).reverse());
                assert.deepEqual(await list(1, 2), [228, 227]);
                assert.deepEqual(await list(-3, -2, true), [227, 228]);
                """);
    }

    @Test
    void waitUntilFinishedGivesTheResultTheFailureOrATimeout() {
        gateway = setup("queues: { idle: {} }").start();
        BullMq bullMq = stack.bullMq("jobs");

        NodeApp.Running program = start(url(), """
                const idle = await new Queue("idle").add("work", {});
                const start = performance.now();
                await assert.rejects(idle.waitUntilFinished(null, 300), { code: "wait_timeout" });
                assert(performance.now() - start < 15_000);

                const queue = new Queue("jobs", { timeout: 3000 });
                const good = await queue.add("good", {}, { removeOnComplete: true });
                const bad = await queue.add("bad", { failures: 1 });
                console.log("waiting");
                assert.equal(await good.waitUntilFinished({}), "done");
                await assert.rejects(bad.waitUntilFinished(), { code: "job_failed", message: "failing as asked" });
                """);
        eventually(() -> assertThat(program.child().output()).isNotEmpty());
        bullMq.take();
        bullMq.completeTaken();
        bullMq.work();

        program.awaitSuccess();
    }

    private GatewaySetup setup(String yaml) {
        return stack.gateway().with("clients: { tests: { read: ['*'] } }").with(yaml);
    }

    private String url() {
        return "http://127.0.0.1:" + gateway.http().port();
    }

    private String run(String program) {
        return runAt(url(), program);
    }

    private String runAt(String url, String program) {
        return start(url, program).awaitSuccess();
    }

    private NodeApp.Running start(String url, String program) {
        return app.start(
                stack,
                "main.mjs",
                PRELUDE + program,
                Map.of("FOREBAY_URL", url, "FOREBAY_TOKEN", RunningGateway.TOKEN));
    }

    private void assertWaitingInOrder(int count) {
        assertThat(redis.waiting("jobs"))
                .map(id ->
                        Jsons.parse(redis.job("jobs", id).get("data")).path("n").asInt())
                .isEqualTo(IntStream.range(0, count).boxed().toList());
    }
}
