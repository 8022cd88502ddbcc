package dev.forebay.http.admission;

import dev.forebay.base.Deadline;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last resort, for memory that no budget counts, and for a budget that is too large for the heap. It is safe on any
 * thread.
 */
final class HeapWatch {
    private static final Logger LOG = LoggerFactory.getLogger(HeapWatch.class);

    /** Only a collection tells garbage from what is in use, and the JVM's own may come when it is too late. */
    private static final double COLLECT_ABOVE = 0.8;

    private static final double FULL_ABOVE = 0.7;
    private static final long LEAST_PAUSE_MILLIS = 100;

    /** Of a heap's pools, only that of the long-lived objects supports a threshold. */
    private final List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();

    private final Runnable onCollected;
    private final AtomicBoolean isCollecting = new AtomicBoolean();
    private volatile long collectFrom = Long.MIN_VALUE;
    private volatile boolean isFull;

    HeapWatch(Runnable onCollected) {
        this.onCollected = onCollected;
    }

    /** Whether the last collection left too little room. */
    boolean isFull() {
        return isFull;
    }

    /** False while that is in doubt, too. Starts a collection if one is needed to know. */
    boolean hasRoom() {
        if (!isFull && !isAbove(COLLECT_ABOVE, MemoryPoolMXBean::getUsage)) {
            return true;
        }
        if (Deadline.now() >= collectFrom && isCollecting.compareAndSet(false, true)) {
            Thread collector = new Thread(this::collect, "heap-watch");
            collector.setDaemon(true);
            collector.start();
        }
        return !isFull && !isCollecting.get();
    }

    private void collect() {
        long startedAt = Deadline.now();
        System.gc();
        boolean wasFull = isFull;
        isFull = isAbove(FULL_ABOVE, MemoryPoolMXBean::getCollectionUsage);
        long now = Deadline.now();
        // A full heap needs time to empty, which collecting without a pause would not leave it.
        collectFrom = now + (isFull ? Math.max(LEAST_PAUSE_MILLIS, 2 * (now - startedAt)) : LEAST_PAUSE_MILLIS);
        isCollecting.set(false);
        if (isFull && !wasFull) {
            LOG.warn(
                    "The heap is nearly full, so new requests are refused. Add memory, or lower server.maxBufferedBytes");
        } else if (wasFull && !isFull) {
            LOG.info("The heap has room again");
        }
        onCollected.run();
    }

    private boolean isAbove(double share, Function<MemoryPoolMXBean, MemoryUsage> measure) {
        return pools.stream()
                .map(measure)
                .anyMatch(usage -> usage.getMax() > 0 && usage.getUsed() > share * usage.getMax());
    }
}
