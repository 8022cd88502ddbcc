package dev.forebay.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.config.Configs;
import dev.forebay.jq.Jq;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvaluationTest {
    private static final Jq FIELD = Jq.compile(".a");
    private static final ExpressionInput ONE = Samples.input("t", "{\"a\":1}");

    private Duration cpuTime = Duration.ofHours(1);

    @ParameterizedTest
    @CsvSource({"100ms, 1", "600ms, 3"})
    void aRequestGetsFiveTimeoutsOfProcessorTimeAndAtLeastASecond(String timeout, int seconds) {
        Evaluation evaluation = evaluation("expressionTimeout: " + timeout);
        evaluation.first("when", FIELD, ONE);

        cpuTime = cpuTime.plusSeconds(seconds);
        assertThat(evaluation.first("when", FIELD, ONE)).hasToString("1");

        cpuTime = cpuTime.plusNanos(1);
        assertThatThrownBy(() -> evaluation.first("when", FIELD, ONE))
                .hasMessage("when gave no result: the request's expressions took over " + seconds + "s together")
                .isInstanceOfSatisfying(
                        EvaluationFailure.class,
                        failure -> assertThat(failure.isRunaway()).isTrue());
    }

    @Test
    void theDataOfOneRequestIsBoundedTogether() {
        Evaluation evaluation = evaluation("maxBodySize: 1KB, maxBufferedBytes: 2KB");
        Jq half = Jq.compile("\"x\" * 510");
        assertThat(evaluation.json("data", half, ONE)).hasSize(512);
        assertThat(evaluation.json("data", half, ONE)).hasSize(512);

        assertThatThrownBy(() -> evaluation.json("data", FIELD, ONE)).hasMessageContaining("take over 1KB together");
        assertThatThrownBy(() -> evaluation.json("data", Jq.compile("error(\"not reached\")"), ONE))
                .hasMessageContaining("take over 1KB together");
    }

    @Test
    void eachEventIsSeenWithItsOwnBodyAndType() {
        Evaluation evaluation = evaluation("");
        Jq both = Jq.compile("[.a, $type]");

        assertThat(evaluation.first("data", both, ONE)).hasToString("[1,\"t\"]");
        assertThat(evaluation.first("data", both, new ExpressionInput(ONE.body(), "u")))
                .hasToString("[1,\"u\"]");
        assertThat(evaluation.first("data", both, Samples.input("t", "{\"a\":2}")))
                .hasToString("[2,\"t\"]");
        assertThat(evaluation.first("data", both, Samples.input(null, null))).hasToString("[null,null]");
    }

    @Test
    void aBodyOfTooManyTokensFailsTheExpression() {
        ExpressionInput large = Samples.input("t", "[" + "0,".repeat(500_000) + "0]");

        assertThatThrownBy(() -> evaluation("").first("when", FIELD, large))
                .isInstanceOf(EvaluationFailure.class)
                .hasMessageContaining("the body has over 500000 JSON tokens");
    }

    private Evaluation evaluation(String settings) {
        return new Evaluation(
                Configs.of("queues: { a: {} }\nserver: { " + settings + " }").server(),
                Samples.REQUEST,
                () -> cpuTime.toNanos());
    }
}
