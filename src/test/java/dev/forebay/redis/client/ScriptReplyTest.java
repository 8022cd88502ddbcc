package dev.forebay.redis.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.forebay.fixture.CannedRedis;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScriptReplyTest {
    private final ScriptReply reply = new ScriptReply(CannedRedis.response(Arrays.asList(
            "name", "count", "count", 3, "next", null, "jobs", List.of(List.of("id", "a"), List.of("id", "b")))));

    @Test
    void valueThatLooksLikeANameIsNotTakenForOne() {
        assertThat(reply.text("name")).isEqualTo("count");
        assertThat(reply.number("count")).isEqualTo(3);
    }

    @Test
    void listedRecordsAreReadByNameToo() {
        assertThat(reply.records("jobs", job -> job.text("id"))).containsExactly("a", "b");
    }

    @Test
    void luasFalseIsNoValue() {
        List<String> names = new ArrayList<>();
        reply.forEach((name, value) -> names.add(name));

        assertThat(names).containsExactly("name", "count", "jobs");
        assertThat(reply.textOrNull("next")).isNull();
        assertThat(reply.isTrue("next")).isFalse();
        assertThat(reply.isTrue("count")).isTrue();
    }

    @Test
    void misspeltNameDoesNotPassForAnAbsentValue() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> reply.textOrNull("nxt"))
                .withMessageContaining("nxt");
        assertThatIllegalArgumentException().isThrownBy(() -> reply.isTrue("nxt"));
    }
}
