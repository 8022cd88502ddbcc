package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.forebay.base.Json;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The time and memory that one run may still use. Passing a limit throws a {@link JqFailure}, which jq cannot catch.
 * Memory is counted as a garbage collector does: every new value adds to an estimate, and when that passes the limit,
 * it is replaced by what the open {@link Frame}s can still reach.
 */
final class Budget implements AutoCloseable {
    private static final long BASE_HEAP = 32 << 20;
    private static final long BASE_JSON = 4 << 20;

    /** How far the estimate may pass the limit, which spares a run that is close to it from counting all the time. */
    private static final long SLACK = 4 << 20;

    /** Both limits grow by so many times the input's size. */
    private static final int TIMES_INPUT = 4;

    /** Reading processor time is a system call, which a run shorter than this never makes. */
    private static final long UNMETERED_NANOS = 100_000;

    private static final int STEPS_PER_CHECK = 16;
    private static final ThreadLocal<Budget> CURRENT = new ThreadLocal<>();

    final Sizes sizes = new Sizes(this);
    private final Jq.Input input;
    private final Duration timeLimit;
    private long nextReading = System.nanoTime() + UNMETERED_NANOS;
    private long cpuDeadline;
    private int steps;
    private @Nullable Frame innermost;
    private long maxHeap = BASE_HEAP;
    private long maxJson = BASE_JSON;

    /** The bytes of the values that were reachable at the last count, and of all that were made since. */
    private long valueBytes;

    /** The bytes that open frames have charged for what is no JSON value. */
    private long chargedBytes;

    /** The calling thread's budget until it is closed. */
    Budget(Jq.Input input, Duration timeLimit) {
        this.input = input;
        this.timeLimit = timeLimit;
        CURRENT.set(this);
    }

    static Budget current() {
        return CURRENT.get();
    }

    @Override
    public void close() {
        CURRENT.set(null);
    }

    /** Checks the time now and then, for work that is always brief. */
    void step() {
        if (++steps % STEPS_PER_CHECK == 0) {
            checkTime();
        }
    }

    /** Only the thread's own processor time counts, so waiting for a core or a collection is free. */
    void checkTime() {
        long now = System.nanoTime();
        if (now - nextReading >= 0) {
            long cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            long used = cpu < 0 ? now : cpu;
            if (cpuDeadline == 0) {
                cpuDeadline = used + timeLimit.toNanos();
            } else if (used >= cpuDeadline) {
                throw JqFailure.tooSlow(timeLimit);
            }
            nextReading = now + cpuDeadline - used;
        }
    }

    void made(long bytes) {
        valueBytes += bytes;
    }

    /** Fails unless there is room for so many more bytes. */
    void reserve(double bytes) {
        if (fits(valueBytes + chargedBytes + bytes - SLACK, 0)) {
            return;
        }
        sizes.forgetCollected();
        Set<JsonNode> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        valueBytes = 0;
        for (Frame frame = innermost; frame != null; frame = frame.outer) {
            valueBytes += sizes.unseenBytes(frame.latest, seen) + sizes.unseenBytes(frame.kept, seen);
        }
        if (!fits(valueBytes + chargedBytes + bytes, 0)) {
            throw JqFailure.tooLarge();
        }
    }

    /** Bounding every value bounds each later walk over one, as when it is compared, copied or printed. */
    JsonNode bounded(JsonNode value) {
        Sizes.Size size = sizes.of(value);
        if (size.depth() > Json.MAX_DEPTH) {
            throw JqFailure.tooDeep();
        }
        if (!fits((double) size.heap(), size.json())) {
            throw JqFailure.tooLarge();
        }
        return value;
    }

    /** The input is measured only for a run that needs the room which it adds. */
    private boolean fits(double heap, long json) {
        if (maxHeap == BASE_HEAP && (heap > maxHeap || json > maxJson)) {
            Sizes.Size given = sizes.of(input.all());
            // The frames can reach the input itself, which is not the run's to pay for.
            maxHeap += (TIMES_INPUT + 1) * given.heap();
            maxJson += TIMES_INPUT * given.json();
        }
        return heap <= maxHeap && json <= maxJson;
    }

    Frame enter() {
        step();
        innermost = new Frame();
        return innermost;
    }

    /**
     * The memory that one operation keeps alive. The library passes each result to a callback that runs the rest of
     * the expression, so a frame is open for as long as anything can use its results.
     */
    final class Frame implements AutoCloseable {
        final ArrayNode kept = new ArrayNode(JsonNodeFactory.instance);
        private final @Nullable Frame outer = innermost;
        private JsonNode latest = NullNode.getInstance();
        long charged;

        /** Counts a value as alive until the next one takes its place. */
        JsonNode track(JsonNode value) {
            step();
            latest = value;
            return value;
        }

        /** Tracks a new value, if it is within the limits. */
        JsonNode admit(JsonNode value) {
            checkTime();
            latest = bounded(value);
            reserve(0);
            return value;
        }

        /** Counts a value as alive until the frame closes. */
        JsonNode keep(JsonNode value) {
            kept.add(value);
            made(Sizes.PER_ELEMENT);
            reserve(0);
            return value;
        }

        /** Counts bytes that are about to be allocated as alive until the frame closes, or gives some back. */
        void charge(long bytes) {
            reserve((double) bytes);
            charged += bytes;
            chargedBytes += bytes;
        }

        @Override
        public void close() {
            chargedBytes -= charged;
            innermost = outer;
        }
    }
}
