package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.BullMq;
import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.GatewayProcess;
import dev.forebay.fixture.GatewaySetup;
import dev.forebay.fixture.RunningGateway;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/**
 * Groups on two gateways and three stock workers, through retries and faults. BullMQ writes each event together with the
 * change that it tells of, so the queue's events show exactly how many of a group's jobs were unfinished at any moment.
 */
@DefaultTimeouts
class ConcurrencyFaultsIT extends BacklogTest {
    private static final int GROUPS = 12;
    private static final int JOBS_PER_GROUP = 40;
    private static final String SETTINGS = """
            maxWaiting: 20, defaults: { attempts: 3, backoff: 30, removeOnComplete: true },
            groups: { concurrency: 1, overrides: { g0: { concurrency: 3 }, g1: { concurrency: 2 } } }""";

    private final List<BullMq> workers = new ArrayList<>();
    private final List<GatewayProcess> gateways = new CopyOnWriteArrayList<>();
    private final int[] sent = new int[GROUPS];
    private Random random;
    private GatewaySetup setup;
    private FaultProxy toRedis;
    private FaultProxy toPostgres;

    @Test
    void noGroupExceedsItsConcurrencyOrRunsOutOfOrder() {
        long seed = Long.getLong("faults.seed", 1);
        random = new Random(seed);
        toRedis = stack.proxyTo(redis);
        toPostgres = stack.proxyTo(postgres);
        setup = withQueue(SETTINGS).redis(toRedis.url()).postgres(toPostgres.url());
        gateways.addAll(List.of(setup.spawn(), setup.spawn()));
        for (BullMq.Version version : List.of(BullMq.Version.V5, BullMq.Version.V6, BullMq.Version.V6)) {
            workers.add(stack.bullMq(version, "jobs")
                    .workWith(Map.of("concurrency", 3, "stalledInterval", 200, "maxStalledCount", 100)));
        }
        BullMq dying = stack.bullMq("jobs");
        List<Runnable> faults = new ArrayList<>(List.of(
                this::killGateway,
                this::freezeGateway,
                () -> cutOff(toRedis, "forebay_redis_up"),
                () -> cutOff(toPostgres, "forebay_postgres_up"),
                () -> strike(toRedis.swallowReplyTo("\"concurrency\":")),
                () -> strike(toPostgres.swallowReplyTo("save_slots")),
                () -> eventually(() -> {
                    send(1);
                    assertThat(dying.takeAndDie()).isNotNull();
                }),
                () -> postgres.execute("DELETE FROM forebay.group_slots WHERE unfinished > 0; "
                        + "SELECT forebay.note_groups('jobs', ARRAY(SELECT group_id FROM forebay.heads))")));
        Collections.shuffle(faults, random);

        for (Runnable fault : faults) {
            send(GROUPS * JOBS_PER_GROUP / faults.size());
            awaitMoreRuns(1 + random.nextInt(15));
            fault.run();
        }

        postgres.awaitEmptyOutbox();
        workers.get(0).finish();
        assertEventsKeepTheLimits("seed " + seed);
        eventually(() -> assertThat(redis.texts("KEYS", "forebay:*slots*")).isEmpty());
    }

    private void killGateway() {
        gateways.remove(drainer()).kill();
        gateways.add(setup.spawn());
    }

    private void freezeGateway() {
        GatewayProcess frozen = gateways.remove(drainer());
        frozen.freeze();
        send(30);
        postgres.awaitEmptyOutbox();
        send(30);
        frozen.thaw();
        gateways.add(frozen);
    }

    /** Gives the index of the gateway that is seen to replay next. */
    private int drainer() {
        send(GROUPS);
        double[] before = replayed();
        eventually(() -> {
            send(1);
            assertThat(replayed()).isNotEqualTo(before);
        });
        return replayed()[0] > before[0] ? 0 : 1;
    }

    private double[] replayed() {
        return gateways.stream()
                .mapToDouble(gateway ->
                        answer(gateway, "GET /status").at("/totals/replayed").asDouble())
                .toArray();
    }

    private void cutOff(FaultProxy network, String metric) {
        network.cut();
        gateways.forEach(gateway -> gateway.awaitMetric(0, metric));
        network.restore();
    }

    private void strike(Fault fault) {
        send(GROUPS);
        fault.awaitWrite();
    }

    private void awaitMoreRuns(int more) {
        int goal = runs() + more;
        eventually(
                () -> assertThat(runs() >= goal || postgres.outboxSize() == 0).isTrue());
    }

    private int runs() {
        return workers.stream().mapToInt(worker -> worker.runs().size()).sum();
    }

    /** Each job is acknowledged before the next is sent. One in twenty fails for good. */
    private void send(int jobs) {
        for (int i = 0; i < jobs; i++) {
            int group = random.nextInt(GROUPS);
            String name = "g" + group + "/" + sent[group]++;
            int luck = random.nextInt(20);
            String data =
                    "{\"millis\":" + random.nextInt(60) + ",\"failures\":" + (luck == 0 ? 3 : luck < 5 ? 1 : 0) + "}";
            RunningGateway gateway = gateways.get(random.nextInt(gateways.size()));
            String job = job(name, data, "{\"group\":{\"id\":\"g" + group + "\"}}");
            eventually(() -> assertThat(gateway.addWithKey("jobs", job, name).isAcknowledgement())
                    .isTrue());
        }
    }

    private void assertEventsKeepTheLimits(String seed) {
        Map<String, Integer> groupOfJob = new HashMap<>();
        int[] unfinished = new int[GROUPS];
        int[] most = new int[GROUPS];
        int[] entered = new int[GROUPS];
        List<Map<String, String>> events = redis.entries("bull:jobs:events");
        for (Map<String, String> event : events) {
            switch (event.get("event")) {
                case "added" -> {
                    int group = Integer.parseInt(event.get("name").replaceAll("g|/.*", ""));
                    assertThat(event.get("name")).as(seed).isEqualTo("g" + group + "/" + entered[group]++);
                    groupOfJob.put(event.get("jobId"), group);
                    most[group] = Math.max(most[group], ++unfinished[group]);
                }
                case "completed", "failed" -> unfinished[groupOfJob.remove(event.get("jobId"))]--;
                default -> {}
            }
        }
        assertThat(entered).as(seed).isEqualTo(sent);
        assertThat(groupOfJob).as(seed).isEmpty();
        assertThat(most).as(seed).containsExactly(3, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1);
        assertThat(events).extracting(event -> event.get("event")).contains("delayed", "failed", "stalled");
    }
}
