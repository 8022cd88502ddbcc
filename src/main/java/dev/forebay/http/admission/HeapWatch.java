package dev.forebay.http.admission;

import dev.forebay.base.Deadline;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import java.util.function.DoubleSupplier;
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
    private static final List<MemoryPoolMXBean> POOLS = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();

    private final DoubleSupplier usedShare;
    private final DoubleSupplier collector;
    private long collectFrom = Long.MIN_VALUE;
    private volatile boolean isFull;

    HeapWatch() {
        this(() -> shareOfPools(MemoryPoolMXBean::getUsage), HeapWatch::collectAll);
    }

    /** The collector gives the share that is still in use. */
    HeapWatch(DoubleSupplier usedShare, DoubleSupplier collector) {
        this.usedShare = usedShare;
        this.collector = collector;
    }

    /** Whether the last collection left too little room. */
    boolean isFull() {
        return isFull;
    }

    /**
     * Collects if that is needed to know, so that garbage refuses no request. An event loop may wait for that, since a
     * full collection stops every thread in any case.
     */
    synchronized boolean hasRoom() {
        if (Deadline.now() >= collectFrom && (isFull || usedShare.getAsDouble() > COLLECT_ABOVE)) {
            collect();
        }
        return !isFull;
    }

    private void collect() {
        long startedAt = Deadline.now();

        boolean wasFull = isFull;
        isFull = collector.getAsDouble() > FULL_ABOVE;
        long now = Deadline.now();
        // A full heap needs time to empty, which collecting without a pause would not leave it.
        collectFrom = now + (isFull ? Math.max(LEAST_PAUSE_MILLIS, 2 * (now - startedAt)) : LEAST_PAUSE_MILLIS);
        if (isFull && !wasFull) {
            LOG.warn(
                    "The heap is nearly full, so new requests are refused. Add memory, or lower server.maxBufferedBytes");
        } else if (wasFull && !isFull) {
            LOG.info("The heap has room again");
        }
    }

    /** The JVM skips a collection while a thread inflates a body. The share is then that after its last one. */
    private static double collectAll() {
        System.gc();
        return shareOfPools(MemoryPoolMXBean::getCollectionUsage);
    }

    private static double shareOfPools(Function<MemoryPoolMXBean, MemoryUsage> measure) {
        return POOLS.stream()
                .map(measure)
                .filter(usage -> usage.getMax() > 0)
                .mapToDouble(usage -> (double) usage.getUsed() / usage.getMax())
                .max()
                .orElse(0);
    }
}
