package dev.forebay.drain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.job.StoredJob;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.queue.Queue;
import dev.forebay.redis.WriteResult;
import dev.forebay.redis.client.RedisFault;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchSenderTest extends DrainFixture {
    private static final int CEILING = 80;
    private static final ReplayLog.Batch BATCH = new ReplayLog.Batch(7, "record", List.of(1L, 2L));
    private static final StoredJob LARGE = row(1, 20_000, "{}");

    private final Queue queue = queue("");
    private final BatchSizer sizer = new BatchSizer(Duration.ofMillis(500));
    private final BatchSender sender = new BatchSender(drain, queue, backlogOf(queue), sizer);

    @ParameterizedTest
    @ValueSource(strings = {"TIMEOUT", "CONNECTION"})
    void aSmallBatchIsSentOnceMoreUnderTheSameNumber(String fault) {
        redis.willFail(fault);

        BatchSender.Sent sent = send(rows(2)).result();

        assertThat(calls()).containsExactly("send", "send");
        assertThat(redis.replays).extracting(FakeRedis.Replay::number).containsOnly(7L);
        assertThat(sent.ceiling()).isEqualTo(CEILING);
        assertThat(sent.failure()).isNull();
    }

    @Test
    void aSmallBatchThatFailsTwiceIsSettledByItsNumberAloneAndTheNextIsSmaller() {
        redis.willFail("TIMEOUT");
        redis.willFail("TIMEOUT");

        BatchSender.Sent sent = send(rows(40)).result();

        assertThat(calls()).containsExactly("send", "send", "settle");
        assertThat(redis.last().rows()).isEmpty();
        assertThat(sent.failure()).isNotNull();
        assertThat(sizer.maxRows()).isEqualTo(10);
    }

    @Test
    void aLargeBatchIsSettledWithoutASecondTry() {
        redis.willFail("TIMEOUT");

        send(List.of(LARGE, row(2)));

        assertThat(calls()).containsExactly("send", "settle");
    }

    @Test
    void aBatchWhoseReplyAloneWasLostHasNotFailedHoweverOftenThatHappens() {
        for (int tries = 0; tries < 6; tries++) {
            redis.willFail("TIMEOUT");
            redis.willAnswer(FakeRedis.each(List.of(1L), WriteResult.NOT_TAKEN, null, true));

            BatchSender.Sent sent = send(List.of(LARGE)).result();

            assertThat(sent.failure()).isNull();
            assertThat(sent.givenUp()).isFalse();
        }
    }

    @Test
    void anOutageCountsAgainstNoRow() {
        for (int tries = 0; tries < 4; tries++) {
            redis.willFail("TIMEOUT");
            redis.willFail("TIMEOUT");
            assertThat(send(List.of(LARGE)).failed()).isTrue();
        }
        redis.willFail("TIMEOUT");

        assertThat(send(List.of(LARGE)).result().givenUp()).isFalse();
    }

    @Test
    void aRefusalIsNeitherResentNorSettled() {
        redis.willFail("NOPERM");

        assertThat(send(rows(1)).failed()).isTrue();
        assertThat(calls()).containsExactly("send");
    }

    @Test
    void aRedisThatIsDownIsNotAskedToForgetResults() {
        sender.closed(BATCH);
        redis.node.failed(new RedisFault(RedisFault.TIMEOUT, "down"));

        sender.forgetLastClosed();

        assertThat(calls()).isEmpty();
    }

    @Test
    void theLockIsRenewedForAsLongAsABatchIsOnItsWay() {
        Runnable arrive = redis.willStall();
        send(rows(1));
        assertThat(sender.isSlow()).isFalse();

        loop.fireTimers();
        assertThat(sender.isSlow()).isTrue();
        arrive.run();
        loop.fireTimers();

        assertThat(sender.isSlow()).isFalse();
        assertThat(calls()).containsExactly("send", "renewLock");
    }

    @Test
    void onlyABatchThatArrivesQuicklyLetsTheNextGrow() {
        sizer.failed(40);
        Runnable arrive = redis.willStall();
        send(rows(10));
        clock.advance(500);
        arrive.run();
        assertThat(sizer.maxRows()).isEqualTo(10);

        send(rows(10));

        assertThat(sizer.maxRows()).isEqualTo(20);
    }

    private Future<BatchSender.Sent> send(List<StoredJob> rows) {
        return sender.send(BATCH, CEILING, rows);
    }
}
