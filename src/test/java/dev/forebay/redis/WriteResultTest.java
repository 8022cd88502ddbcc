package dev.forebay.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.forebay.base.Json;
import dev.forebay.fixture.CannedRedis;
import dev.forebay.job.Reason;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.ScriptReply;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteResultTest {
    private static final RedisFault FULL = RedisFault.parse("OOM command not allowed");

    @ParameterizedTest
    @CsvSource({
        "e, ENQUEUED",
        "d, DUPLICATE",
        "a, ALREADY_TAKEN",
        "x, EXPIRED",
        "w, WRONG_KEY_TYPE",
        "p, TOO_MANY_PRIORITIES",
        "h, HELD",
        "n, NOT_TAKEN"
    })
    void storedLetterKeepsItsMeaning(char letter, WriteResult result) {
        assertThat(WriteResult.of(letter)).isEqualTo(result);
    }

    @Test
    void unknownLetterIsNotGuessedAt() {
        assertThatIllegalArgumentException().isThrownBy(() -> WriteResult.of('v'));
    }

    @Test
    void jobThatADirectWriteDidNotReachIsNotTaken() {
        DirectWriter.Confirmed write = new DirectWriter.Confirmed("ed", FULL, Json.tree("{\"1\":\"earlier\"}"), null);

        assertThat(write.resultOf(1)).isEqualTo(WriteResult.DUPLICATE);
        assertThat(write.ownerOf(1)).isEqualTo("earlier");
        assertThat(write.resultOf(2)).isEqualTo(WriteResult.NOT_TAKEN);
        assertThat(write.ownerOf(2)).isNull();
        assertThat(write.reason()).isEqualTo(Reason.REDIS_OOM);
    }

    @Test
    void jobThatIsLeftWithoutAFaultHasMetTheWatermark() {
        assertThat(new DirectWriter.Confirmed("n", null, Json.object(), null).reason())
                .isEqualTo(Reason.REDIS_MEMORY_HIGH);
    }

    @Test
    void replaysResultsBelongToTheRowsThatRedisNames() {
        assertThat(replayed("en", FULL, "manifest", "7 3"))
                .isEqualTo(new ReplayTarget.Recorded(
                        Map.of(7L, WriteResult.ENQUEUED, 3L, WriteResult.NOT_TAKEN), FULL, false));
    }

    @Test
    void replayThatRanBeforeIsNoFault() {
        assertThat(replayed("e", RedisFault.parse("KNOWN"), "manifest", "7"))
                .isEqualTo(new ReplayTarget.Recorded(Map.of(7L, WriteResult.ENQUEUED), null, true));
    }

    @Test
    void staleReplayTellsTheHighestNumber() {
        assertThat(replayed("", RedisFault.parse("STALE"), "highest", "41")).isEqualTo(new ReplayTarget.Stale(41));
    }

    private static ReplayTarget.Result replayed(String letters, RedisFault fault, String name, String value) {
        return Replayer.read(
                new BatchCall.Reply(letters, fault, new ScriptReply(CannedRedis.response(List.of(name, value)))));
    }
}
