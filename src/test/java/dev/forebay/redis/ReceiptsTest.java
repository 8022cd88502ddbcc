package dev.forebay.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ReceiptsTest {
    private static final long DEADLINE = 1_700_000_000_000L;
    private static final long GRACE = 25_000;

    @Test
    void writesWithOneDeadlineHaveDifferentTokens() {
        assertThat(Receipts.newToken(DEADLINE, "ours")).isNotEqualTo(Receipts.newToken(DEADLINE, "ours"));
    }

    @Test
    void ownReceiptStaysForTheGracePeriod() {
        assertKeptFor(Receipts.newToken(DEADLINE, "ours"), GRACE);
    }

    @Test
    void receiptOfAnotherOutboxStaysFor30Days() {
        assertKeptFor(Receipts.newToken(DEADLINE, "theirs"), Duration.ofDays(30).toMillis());
    }

    @Test
    void receiptFromBeforeAnOutboxWasReachedStaysFor30Days() {
        assertKeptFor(Receipts.newToken(DEADLINE, ""), Duration.ofDays(30).toMillis());
    }

    @Test
    void receiptOfFormat1CountsAsOwn() {
        assertKeptFor(DEADLINE + "-gateway-1", GRACE);
    }

    private static void assertKeptFor(String token, long millis) {
        assertThat(Receipts.isOverdue(token, "ours", GRACE, DEADLINE + millis)).isFalse();
        assertThat(Receipts.isOverdue(token, "ours", GRACE, DEADLINE + millis + 1))
                .isTrue();
    }
}
