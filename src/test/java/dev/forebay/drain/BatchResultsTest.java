package dev.forebay.drain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.job.Reason;
import dev.forebay.job.StoredJob;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.outbox.RowState;
import dev.forebay.queue.Queue;
import dev.forebay.redis.ReplayTarget;
import dev.forebay.redis.WriteResult;
import dev.forebay.redis.client.RedisFault;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchResultsTest extends DrainFixture {
    private Queue queue = queue("maxWaiting: 10");

    @ParameterizedTest
    @CsvSource({"ENQUEUED, 1", "DUPLICATE, 0", "ALREADY_TAKEN, 0"})
    void aRowThatRedisHasIsTakenButCountsAsRequeuedOnlyIfNew(WriteResult result, int requeued) {
        BatchResults results = resultsOf(row(1), result, null);

        assertThat(results.taken).containsExactly(1L);
        assertThat(results.requeued).hasSize(requeued);
        assertThat(results.kept).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "EXPIRED, EXPIRED,",
        "WRONG_KEY_TYPE, PARKED, WRONG_KEY_TYPE",
        "TOO_MANY_PRIORITIES, PARKED, TOO_MANY_PRIORITIES"
    })
    void aRowThatCanNeverEnterIsKeptAndBlocksNoOther(WriteResult result, RowState state, Reason reason) {
        BatchResults results = resultsOf(row(1), result, null);

        assertThat(results.taken).isEmpty();
        assertThat(results.kept).containsExactly(new ReplayLog.Kept(1, state, reason));
        assertThat(results.turn()).isEqualTo(Turn.CLOSED);
    }

    @ParameterizedTest
    @CsvSource({"HELD, HELD", "NOT_TAKEN, NO_MEMORY"})
    void aRowThatIsTurnedAwayStaysAsItIsButIsNoLongerInDoubt(WriteResult result, Turn turn) {
        assertThat(resultsOf(row(1), result, null).turn()).isEqualTo(turn);
        assertThat(resultsOf(inDoubt(1), result, null).kept)
                .containsExactly(new ReplayLog.Kept(1, RowState.PENDING, null));
    }

    @Test
    void aRowThatRedisDoesNotListStaysInDoubt() {
        assertThat(resultsOf(List.of(inDoubt(1)), new ReplayTarget.Recorded(Map.of(), null, false))
                        .changesAnyRow())
                .isFalse();
    }

    @Test
    void aLackOfMemoryOutweighsTheWaitingLimit() {
        Map<Long, WriteResult> both = Map.of(1L, WriteResult.HELD, 2L, WriteResult.NOT_TAKEN);

        assertThat(resultsOf(rows(2), new ReplayTarget.Recorded(both, null, false))
                        .turn())
                .isEqualTo(Turn.NO_MEMORY);
    }

    @ParameterizedTest
    @CsvSource({
        "10000, 6000, , 1",
        "10000, 6000, OOM, 1",
        "10000, 6000, WRONGTYPE, 0",
        "10000, 4000, , 0",
        "0, 6000, , 0"
    })
    void onlyAJobOfOverHalfTheMemoryThatLackedRoomIsParkedAsTooLarge(long limit, int bytes, String fault, int parked) {
        redis.node.memory().observe(0, limit, false);

        assertThat(resultsOf(row(1, bytes, "{}"), WriteResult.NOT_TAKEN, fault).kept)
                .hasSize(parked)
                .allMatch(new ReplayLog.Kept(1, RowState.PARKED, Reason.JOB_TOO_LARGE)::equals);
    }

    @ParameterizedTest
    @CsvSource({"WRONGTYPE, FAILED", "OOM, NO_MEMORY", "READONLY, NO_MEMORY"})
    void onlyAFaultOfTheQueueFailsTheTurn(String fault, Turn turn) {
        assertThat(resultsOf(row(1), WriteResult.NOT_TAKEN, fault).turn()).isEqualTo(turn);
    }

    @Test
    void aHeldJobWhoseDelayIsBeyondTheHorizonIsScheduled() {
        StoredJob delayed = row(1, 2, "{\"delay\":" + HOUR + "}");

        assertThat(resultsOf(delayed, WriteResult.HELD, null).kept)
                .containsExactly(new ReplayLog.Kept(1, RowState.SCHEDULED, null));
        queue = queue("maxWaiting: 10, holdDelaysOver: 2h");
        assertThat(resultsOf(delayed, WriteResult.HELD, null).kept).isEmpty();
    }

    private BatchResults resultsOf(StoredJob row, WriteResult result, @Nullable String code) {
        RedisFault fault = code == null ? null : new RedisFault(code, code);
        return resultsOf(List.of(row), FakeRedis.each(List.of(row.seq()), result, fault, false));
    }

    private BatchResults resultsOf(List<StoredJob> rows, ReplayTarget.Recorded recorded) {
        return new BatchResults(queue, redis.node, rows, new BatchSender.Sent(recorded, 80, null, false));
    }
}
