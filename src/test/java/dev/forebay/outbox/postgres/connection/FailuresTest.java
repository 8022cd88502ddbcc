package dev.forebay.outbox.postgres.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.pgclient.PgException;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailuresTest {
    @Test
    void statementWithoutAnAnswerMayHaveCommittedOnlyIfItWasSent() {
        assertThat(Failures.of(new TimeoutException(), true).mayHaveCommitted()).isTrue();
        assertThat(Failures.of(new IOException("reset"), true).mayHaveCommitted())
                .isTrue();
        assertThat(Failures.of(new TimeoutException(), false).mayHaveCommitted())
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({"ERROR, false", "FATAL, true", "PANIC, true"})
    void onlyAPlainErrorRulesOutACommit(String severity, boolean mayHaveCommitted) {
        assertThat(Failures.of(new PgException("no", severity, "XX000", null), true)
                        .mayHaveCommitted())
                .isEqualTo(mayHaveCommitted);
    }

    @Test
    void timeoutIsToldFromOtherFailures() {
        assertThat(Failures.of(new TimeoutException(), true).timedOut()).isTrue();
        assertThat(Failures.of(new IOException("reset"), true).timedOut()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "25006, true",
        "57P01, true",
        "57P03, true",
        "08P01, true",
        "58030, true",
        "57014, false",
        "23505, false",
        "40P01, false",
        ", false"
    })
    void serverIsUnfitOnlyForItsRoleOrItsLife(String sqlState, boolean unfit) {
        assertThat(Failures.meansServerIsUnfit(new PgException("no", "ERROR", sqlState, null)))
                .isEqualTo(unfit);
    }

    @Test
    void rowAtFaultStaysOutOfTheFailure() {
        PgException refusal = new PgException("violates a check", "ERROR", "23514", "Failing row contains (secret)");

        assertThat(Failures.of(refusal, true))
                .hasMessage("violates a check (23514)")
                .hasNoCause();
    }

    @Test
    void failureWithoutAReasonStillSaysSomething() {
        assertThat(Failures.describe(new TimeoutException())).isEqualTo("TimeoutException");
        assertThat(Failures.describe(new IOException("SSL handshake failed"))).contains("certificate");
    }
}
