package dev.forebay.http.admission;

import dev.forebay.base.Deadline;
import dev.forebay.config.ServerConfig;
import dev.forebay.job.Cost;
import dev.forebay.metrics.Metrics;
import java.time.Duration;

/** The budgets that all event loops of the public port share. */
public final class Admission {
    /** The party of a request until it is known whose it is. */
    public static final String STRANGERS = "";

    /** One party's large requests get half of them, which the stores clear in well under 100 ms. */
    private static final int TURNS_PER_LOOP = 2;

    private static final int SMALL_WORK = 32;
    private static final int SMALL_BYTES = 64 << 10;

    /** A claim that is to count as small must also be small beside the budget. */
    private static final int LEAST_SMALL_CLAIMS = 256;

    private static final long FLOOD_MILLIS = 1000;

    final FairBudget memory;
    final FairBudget turns;
    final long furtherPatience;
    private final HeapWatch heap = new HeapWatch();

    private volatile long floodedUntil = Long.MIN_VALUE;

    public Admission(ServerConfig config, Duration furtherPatience, Metrics metrics) {
        this.furtherPatience = furtherPatience.toMillis();
        long bytes = config.maxBufferedBytes();
        long work = (long) Math.max(2, config.eventLoops()) * TURNS_PER_LOOP * Cost.WORK_PER_TURN;
        this.memory = new FairBudget(bytes, Math.min(SMALL_BYTES, bytes / LEAST_SMALL_CLAIMS), heap::hasRoom);
        this.turns = new FairBudget(work, SMALL_WORK, () -> true);
        metrics.gauge("forebay.admission.used.bytes", "Memory that is counted for requests in flight", memory::used);
        metrics.gauge(
                "forebay.admission.waiting",
                "Requests that wait for memory or a turn",
                () -> memory.waiting() + turns.waiting());
        metrics.flag(
                "forebay.admission.heap.full",
                "1 while requests are refused because the heap is nearly full",
                heap::isFull);
    }

    /** For a request of the party, on the calling event loop. The target is what the request's jobs go to. */
    public Ticket ticket(String party, String target) {
        return new Ticket(this, party, target);
    }

    /** Says that bytes have arrived for which there is no room. */
    public void noteFlood() {
        floodedUntil = Deadline.now() + FLOOD_MILLIS;
    }

    /** Whether there is unlikely to be room for a large head. */
    public boolean isFlooded() {
        return Deadline.now() < floodedUntil || heap.isFull();
    }

    public boolean isHeapFull() {
        return heap.isFull();
    }

    /** Looks at the heap, and gives a count that rises for as long as memory is short. To be called now and then. */
    public long watchMemory() {
        if (heap.hasRoom()) {
            memory.grantWaiting();
        }
        return memory.shortages(heap.isFull());
    }
}
