package dev.forebay.http.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Test;

class HeapWatchTest {
    private volatile double live;
    private volatile double garbage;
    private final HeapWatch heap = new HeapWatch(() -> live + garbage, () -> {
        garbage = 0;
        return live;
    });

    @Test
    void garbageRefusesNoRequest() {
        live = 0.2;
        garbage = 0.75;

        assertThat(heap.hasRoom()).isTrue();
        assertThat(garbage).isZero();
    }

    @Test
    void aHeapIsFullUntilACollectionFindsRoom() {
        live = 0.75;
        garbage = 0.1;
        assertThat(heap.hasRoom()).isFalse();

        live = 0.2;
        garbage = 0.55;

        await().until(heap::hasRoom);
    }
}
