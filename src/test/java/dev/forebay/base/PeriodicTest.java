package dev.forebay.base;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PeriodicTest {
    private static final long NEVER = Long.MAX_VALUE / 2;

    private final Vertx vertx = Vertx.vertx();
    private final AtomicInteger runs = new AtomicInteger();

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void neitherAFailureNorABugEndsTheLoop() {
        new Periodic(vertx, () -> 1, () -> {
                    if (runs.incrementAndGet() == 1) {
                        throw new IllegalStateException("a planted bug");
                    }
                    return Future.failedFuture("a planted failure");
                })
                .start();

        eventually(() -> assertThat(runs).hasValueGreaterThan(2));
    }

    @Test
    void hurryingEndsAPauseButNeverOverlapsARunOrOutlivesAStop() {
        Promise<Void> slow = Promise.promise();
        Periodic loop = new Periodic(
                vertx, () -> NEVER, () -> runs.incrementAndGet() == 1 ? slow.future() : Future.succeededFuture());
        loop.run();

        loop.hurry(0);
        assertThat(runs).hasValue(1);
        slow.complete();
        loop.hurry(0);
        assertThat(runs).hasValue(2);
        loop.stop();
        loop.hurry(0);
        assertThat(runs).hasValue(2);
    }

    @Test
    void manyItemsAreTakenInOrderPastThoseThatFail() {
        List<Integer> items = IntStream.range(0, 20_000).boxed().toList();
        List<Integer> taken = new ArrayList<>();

        Periodic.inTurn(
                        vertx,
                        items,
                        item -> taken.add(item) && item % 2 == 0
                                ? Future.failedFuture("odd one out")
                                : Future.succeededFuture())
                .await();

        assertThat(taken).isEqualTo(items);
    }
}
