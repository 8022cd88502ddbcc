package dev.forebay.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobIdsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "0",
                "123",
                "-5",
                "9007199254740992",
                "a:b",
                "a:b:c:lock",
                "0:a:b",
                "de:a:b",
                "dn:a:b",
                "repeat:a:1",
                "metrics:failed:data",
                "meta",
                "delayed",
                "a\0b",
                "a\uD800"
            })
    void anIdThatCouldClashOrChangeIsRefused(String id) {
        assertThat(JobIds.flaw(id)).isNotNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "order-123",
                "a_b",
                "1.5",
                "größe-😀",
                "007",
                "00",
                "-0",
                "-07",
                "+1",
                "1e3",
                "9007199254740993",
                "123456789012345678901234",
                "sync:shop1:42",
                "::",
                "order:7:failed",
                "metrics:daily:7",
                "00:a:b",
                "waiting"
            })
    void anyOtherIdIsAllowed(String id) {
        assertThat(JobIds.flaw(id)).isNull();
        assertThat(JobIds.mayName(id)).isTrue();
    }

    @Test
    void freshIdsAreDistinctAndSortByArrival() {
        long now = 1_800_000_000_000L;

        assertThat(Stream.generate(() -> JobIds.fresh(now)).limit(10_000)).doesNotHaveDuplicates();
        assertThat(LongStream.range(now, now + 1000).mapToObj(JobIds::fresh))
                .isSorted()
                .allMatch(id -> JobIds.flaw(id) == null);
    }
}
