package dev.forebay.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.job.Reason;
import io.vertx.redis.client.impl.types.ErrorType;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisFaultTest {
    @ParameterizedTest
    @CsvSource({
        "READONLY You can't write,    true,  false, false, REDIS_UNAVAILABLE",
        "LOADING the dataset,         true,  false, false, REDIS_UNAVAILABLE",
        "WRONGPASS invalid password,  true,  false, false, REDIS_UNAVAILABLE",
        "CONNECTION_CLOSED,           true,  false, true,  REDIS_UNAVAILABLE",
        "WRONGTYPE jobs is a string,  false, true,  false, REDIS_UNAVAILABLE",
        "NOPERM no permissions,       false, true,  false, REDIS_UNAVAILABLE",
        "ERR Protocol error: too big, false, true,  true,  REDIS_UNAVAILABLE",
        "OOM command not allowed,     false, false, false, REDIS_OOM",
        "LATE the deadline passed,    false, false, false, REDIS_TIMEOUT",
    })
    void errorIsBlamedOnTheServerTheQueueOrTheTransfer(
            String error, boolean server, boolean queue, boolean transfer, Reason reason) {
        RedisFault fault = RedisFault.of(ErrorType.create(error));

        assertThat(fault.isOfTheServer()).as("server").isEqualTo(server);
        assertThat(fault.isOfTheQueue()).as("queue").isEqualTo(queue);
        assertThat(fault.isOfTheTransfer()).as("transfer").isEqualTo(transfer);
        assertThat(fault.reason()).isEqualTo(reason);
    }

    @Test
    void timeoutMayBeTheServersOrTheTransfers() {
        RedisFault fault = RedisFault.of(new TimeoutException("no reply"));

        assertThat(fault.isOfTheServer() && fault.isOfTheTransfer()).isTrue();
        assertThat(fault.reason()).isEqualTo(Reason.REDIS_TIMEOUT);
    }

    @Test
    void failedWaitBlamesNeitherServerNorQueueAndSurvivesAFuture() {
        RedisFault fault = new RedisFault(RedisFault.UNCONFIRMED, "0 answered in time");

        assertThat(fault.isOfTheServer() || fault.isOfTheQueue()).isFalse();
        assertThat(RedisFault.of(fault.asFailure().cause())).isEqualTo(fault);
    }

    @Test
    void onlyRedisItselfGivesACodeWord() {
        assertThat(RedisFault.of(new IOException("OOM in a socket")).code()).isEqualTo("CONNECTION");
    }

    @Test
    void codeWordIsFoundInsideAScriptsErrorOnRedis62() {
        String error =
                "ERR Error running script (call to f_1): @user_script:7: @user_script: 7: -OOM command not allowed";

        assertThat(RedisFault.parse(error).code()).isEqualTo("OOM");
    }

    @Test
    void argumentsThatAnErrorQuotesAreLeftOut() {
        assertThat(RedisFault.parse("ERR unknown command 'eval', with args beginning with: 'payload'")
                        .detail())
                .isEqualTo("ERR unknown command 'eval'");
    }

    @ParameterizedTest
    @CsvSource({"MOVED 12 a:1, true", "ASK 12 a:1, true", "TRYAGAIN Multiple keys, true", "CLUSTERDOWN now, false"})
    void redirectionIsToldFromOtherErrorsOfACluster(String error, boolean isRedirection) {
        assertThat(RedisFault.parse(error).isRedirection()).isEqualTo(isRedirection);
    }

    @Test
    void failedHandshakeSaysWhatIsWrongWithTheCertificate() {
        assertThat(RedisFault.of(new SSLException("no handshake", new IOException("expired")))
                        .detail())
                .isEqualTo("no handshake: expired");
    }
}
