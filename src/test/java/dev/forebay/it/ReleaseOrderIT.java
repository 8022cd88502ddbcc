package dev.forebay.it;

import static dev.forebay.fixture.Jobs.array;
import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.RunningGateway;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The order in which rows enter Redis. A job such as {@code a1} is of the group {@code a}. */
class ReleaseOrderIT extends BacklogTest {
    @ParameterizedTest
    @CsvSource({"100, a1 b1 a2 b2 a3 c1", "3, a1 b1 a2"})
    void groupsTakeTurnsWithinAPriority(int maxWaiting, String expected) {
        RunningGateway gateway = paused("groups: {}, maxWaiting: " + maxWaiting);
        add(gateway, 2, "c1");
        add(gateway, 1, "a1", "a2", "a3", "b1", "b2");
        resume(gateway);

        assertReleased(expected);
    }

    @Test
    void theNextBatchGoesOnWhereAnUnevenOneLeftOff() {
        RunningGateway gateway = paused("groups: {}, maxWaiting: 3");
        add(gateway, 1, "a1", "a2", "a3", "a4", "b1", "b2", "b3");
        resume(gateway);

        assertReleased("a1 b1 a2");
        makeRoom();
        assertReleased("a1 b1 a2 b2 a3 b3");
    }

    @Test
    void eachPriorityHasARoundOfItsOwn() {
        RunningGateway gateway = paused("groups: {}, maxWaiting: 1");
        add(gateway, 2, "a1", "a2", "b1", "c1");
        resume(gateway);
        assertReleased("a1");

        add(gateway, 1, "b9");
        makeRoom();
        assertReleased("a1 b9");
        makeRoom();
        assertReleased("a1 b9 b1");
    }

    @Test
    void aCancelBehindItsFirstRowCostsAGroupNoTurn() {
        RunningGateway gateway = paused("groups: {}, maxWaiting: 1");
        add(gateway, 1, "a1", "b1", "b2", "c1");
        resume(gateway);
        assertReleased("a1");

        gateway.answer("DELETE /jobs/jobs/b2");
        makeRoom();
        assertReleased("a1 b1");
    }

    @Test
    void aGroupsLimitCoversAllItsPriorities() {
        RunningGateway gateway = paused("maxWaiting: 100, groups: { rateLimit: { max: 2, duration: 1h } }");
        add(gateway, 1, "a1");
        add(gateway, 2, "a2", "a3", "b1");
        add(gateway, 3, "a4");
        resume(gateway);
        assertReleased("a1 a2 b1");

        add(gateway, 4, "c1");
        assertReleased("a1 a2 b1 c1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"groups: {}", "groups: {}, aging: { every: 1h }", "outbox: always, aging: { every: 1h }"})
    void aLowerPriorityWaitsWhileAHigherOneHasUnreadRows(String settings) {
        RunningGateway gateway = paused("maxWaiting: 1000, " + settings);
        gateway.add("jobs", named("b1", "priority: 2")).id();
        insertRows(700, settings.contains("groups") ? "least(n, 20)" : "'default'", "1");
        resume(gateway);

        eventually(() -> assertThat(released()).hasSize(701).endsWith("b1"));
    }

    @ParameterizedTest
    @CsvSource({"0s, 2 1", "61s, 1 2"})
    void aJobThatHasAgedOvertakesAMoreUrgentOne(String waited, String expected) {
        RunningGateway gateway = paused("maxWaiting: 100, aging: { every: 1m, step: 2 }");
        insertRows(2, "'default'", "6 - n");
        ageFirstRow(waited);
        resume(gateway);

        assertReleased(expected);
    }

    @Test
    void agingComparesTheTenMostUrgentPrioritiesAndThoseOfTheOldestRows() {
        RunningGateway gateway = paused("maxWaiting: 2, aging: { every: 1m, step: 2 }");
        insertRows(20, "'default'", "CASE n WHEN 1 THEN 50 ELSE n END");
        ageFirstRow("1h");
        resume(gateway);

        assertReleased("1 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"outbox: always", "maxWaiting: 100, groups: {}"})
    void aRowThatCommitsAfterLaterOnesHaveGoneIsReleased(String settings) {
        RunningGateway gateway = withQueue(settings).start();
        RunningGateway other = withQueue(settings).start();
        Runnable commit = postgres.holdInserts("NEW.job_id = 'late'");
        var late = stack.send(1, 1, n -> other.add("jobs", named("late", "")));
        postgres.awaitHeldInsert();
        gateway.add("jobs", named("early", "")).id();
        postgres.awaitEmptyOutbox();

        commit.run();
        late.finish();
        gateway.add("jobs", named("last", "")).id();

        assertReleased("early late last");
    }

    @Test
    void rowsAreFoundOnAServerWhoseTransactionsHaveLowerNumbers() {
        RunningGateway gateway = withQueue("outbox: always").start();
        gateway.add("jobs", named("before", "")).id();
        eventually(() -> assertThat(postgres.number("SELECT count(*) FROM forebay.bookmarks WHERE first_seq IS NULL"))
                .isOne());
        postgres.execute("UPDATE forebay.bookmarks SET next_xid = next_xid + 1000000000, server_start = 'epoch'");

        gateway.add("jobs", named("after", "")).id();

        assertReleased("before after");
    }

    @Test
    void aHigherLimitInTheConfigurationFreesTheGroupsAtOnce() {
        RunningGateway gateway = withQueue("maxWaiting: 100, groups: { rateLimit: { max: 1, duration: 1h } }")
                .start();
        add(gateway, 1, "a1", "a2", "a3");
        awaitLimitedHeads(1);
        gateway.close();

        withQueue("maxWaiting: 100, groups: { rateLimit: { max: 2, duration: 1h } }")
                .start();

        assertReleased("a1 a2");
    }

    @Test
    void aHeldGroupIsFreeOnceItsQueueHasNoGroups() {
        RunningGateway gateway = withQueue("maxWaiting: 100, groups: {}").start();
        postgres.execute("INSERT INTO forebay.groups (queue, group_id, held_until) VALUES ('jobs', 'a', now() + '1h')");
        add(gateway, 1, "a1");
        awaitLimitedHeads(1);
        gateway.close();

        withQueue("maxWaiting: 100").start();

        assertReleased("a1");
    }

    @Test
    void aNewOverrideFreesItsGroupAndLeavesTheOthersAlone() {
        String limits = "maxWaiting: 100, groups: { rateLimit: { max: 1, duration: 1h }";
        RunningGateway gateway = withQueue(limits + " }").start();
        add(gateway, 1, "a1", "a2", "b1", "b2");
        awaitLimitedHeads(2);
        gateway.close();
        // Placing the group anew would free it.
        postgres.execute("DELETE FROM forebay.group_releases WHERE group_id = 'a'");

        withQueue(limits + ", overrides: { b: { rateLimit: { max: 2, duration: 1h } } } }")
                .start();

        assertReleased("a1 b1 b2");
    }

    @Test
    void aFreeGroupDoesNotWaitForACrowdWhoseLimitsHaveRunOut() {
        RunningGateway gateway = withQueue("maxWaiting: 10, groups: {}").start();
        postgres.execute(
                "INSERT INTO forebay.groups (queue, group_id, held_until) SELECT 'jobs', n, now() + '4s' FROM generate_series(1, 1000) n");
        insertRows(1000, "n", "1");
        eventually(() -> assertThat(released()).hasSize(10));

        add(gateway, 1, "a1");
        makeRoom();

        eventually(() -> assertThat(released()).hasSize(20).contains("a1"));
    }

    @Test
    void aFreeJobIsReleasedBehindMoreChangesThanOneTurnReads() {
        RunningGateway gateway = withQueue("maxWaiting: 100, groups: { rateLimit: { max: 1, duration: 1h } }")
                .start();
        add(gateway, 1, "a1", "a2");
        awaitLimitedHeads(1);

        // Each of these changes fills a page.
        postgres.execute("""
                INSERT INTO forebay.changes (queue, groups)
                SELECT 'jobs', array_fill((0, 'gone', 0, 0, 1)::forebay.group_change, '{2000}') FROM generate_series(1, 1000);
                INSERT INTO forebay.outbox (queue, job_id, name, group_id, opts, release_at, arrived_at, event_at, data)
                VALUES ('jobs', 'b1', 'n', 'b', '{}', now(), now(), now(), '{}')
                """);

        eventually(() ->
                assertThat(postgres.texts("SELECT group_id FROM forebay.heads")).contains("b"));
        assertReleased("a1 b1");
    }

    private RunningGateway paused(String settings) {
        RunningGateway gateway = withQueue(settings).start();
        answer(gateway, "POST /queues/jobs/pause");
        return gateway;
    }

    private static void resume(RunningGateway gateway) {
        answer(gateway, "POST /queues/jobs/resume");
    }

    private static void add(RunningGateway gateway, int priority, String... ids) {
        Stream<String> jobs =
                Stream.of(ids).map(id -> named(id, "priority: " + priority + ", group: { id: " + id.charAt(0) + " }"));
        gateway.add("jobs", array(jobs.toArray(String[]::new))).ids();
    }

    private void ageFirstRow(String waited) {
        postgres.execute("UPDATE forebay.outbox SET arrived_at = now() - interval '" + waited + "' WHERE job_id = '1'");
    }

    private void awaitLimitedHeads(int count) {
        eventually(() -> assertThat(postgres.number("SELECT count(*) FROM forebay.heads WHERE is_limited"))
                .isEqualTo(count));
    }

    private void makeRoom() {
        redis.call("DEL", "bull:jobs:prioritized");
    }

    private void assertReleased(String ids) {
        eventually(() -> assertThat(released()).containsExactly(ids.split(" ")));
    }

    private List<String> released() {
        return redis.call("XRANGE", "bull:jobs:events", "-", "+").stream()
                .map(entry -> entry.get(1))
                .filter(fields -> fields.get(1).toString().equals("added"))
                .map(fields -> fields.get(3).toString())
                .toList();
    }
}
