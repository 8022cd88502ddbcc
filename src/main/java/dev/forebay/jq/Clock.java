package dev.forebay.jq;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** The time limit of one run. Only the thread's CPU time counts, so waiting for a core or a collection is free. */
final class Clock {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int STEPS_PER_CHECK = 16;

    /** Reading CPU time is a system call, which a run shorter than this never makes. */
    private static final long UNMETERED_NANOS = 100_000;

    private final Duration limit;
    private final long started = System.nanoTime();
    private long nextReading = started + UNMETERED_NANOS;
    private boolean metering;
    private long cpuDeadline;
    private int steps;

    Clock(Duration limit) {
        this.limit = limit;
    }

    /** The bytes that this thread has ever allocated, or a negative number where the JVM does not count them. */
    static long allocatedBytes() {
        return THREADS.getCurrentThreadAllocatedBytes();
    }

    /** For work that is always brief. */
    void step() {
        if (++steps % STEPS_PER_CHECK == 0) {
            check();
        }
    }

    void check() {
        long now = System.nanoTime();
        if (now - nextReading < 0) {
            return;
        }
        long cpu = THREADS.getCurrentThreadCpuTime();
        long used = cpu < 0 ? now - started : cpu;
        if (!metering) {
            metering = true;
            cpuDeadline = used + limit.toNanos();
        }
        if (used >= cpuDeadline) {
            throw JqFailure.tooSlow(limit);
        }
        nextReading = now + cpuDeadline - used;
    }
}
