package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import java.time.Duration;
import java.util.Objects;
import net.thisptr.jackson.jq.PathOutput;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.path.Path;
import org.jspecify.annotations.Nullable;

/**
 * What one run may still use. The library hands each value to a callback that runs the rest of the expression, so a
 * new value is charged while that call lasts. What outlives the call, as an array's elements do, is charged to the
 * {@link Frame} of the operation that keeps it. A passed limit throws a {@link JqFailure}, which jq cannot catch.
 */
final class Budget implements AutoCloseable {
    private static final long BASE_HEAP = 32 << 20;
    private static final long BASE_JSON = 4 << 20;
    private static final int TIMES_INPUT = 4;

    /** Below this, a rough charge is cheaper than a closer one. */
    private static final int SMALL = 256;

    private static final int LARGE = 4096;
    private static final ThreadLocal<@Nullable Budget> CURRENT = new ThreadLocal<>();

    final Clock clock;
    final Sizes sizes;

    private final Jq.Input input;
    private long maxHeap = BASE_HEAP;
    private long maxJson = BASE_JSON;
    private boolean inputCounted;

    /** Every byte that is charged. */
    private long held;

    /** The new bytes that the values now in callbacks can refer to. */
    private long inFlight;

    private long lastAllocated = Clock.allocatedBytes();
    private Frame frame = new Frame(null);

    /** The calling thread's budget until it is closed. */
    Budget(Jq.Input input, Duration timeLimit) {
        this.input = input;
        clock = new Clock(timeLimit);
        sizes = new Sizes(clock);
        CURRENT.set(this);
    }

    static Budget current() {
        return Objects.requireNonNull(CURRENT.get());
    }

    @Override
    public void close() {
        CURRENT.set(null);
    }

    /** Bounding every value bounds each later walk over one: comparing, copying, printing, or quoting in an error. */
    Size admit(JsonNode value) {
        Size size = sizes.of(value);
        if (size.depth() > Json.MAX_DEPTH) {
            throw JqFailure.tooDeep();
        }
        require((double) size.heap(), size.json());
        return size;
    }

    /** Fails unless there is room for an allocation that is about to happen. */
    void reserve(double bytes) {
        require(held + bytes, 0);
    }

    private void require(double heap, long json) {
        if (heap <= maxHeap && json <= maxJson) {
            return;
        }
        if (inputCounted) {
            throw JqFailure.tooLarge();
        }
        inputCounted = true;
        Size size = sizes.of(input.body())
                .plus(sizes.of(input.type()))
                .plus(sizes.of(input.headers()))
                .plus(sizes.of(input.query()));
        maxHeap += TIMES_INPUT * size.heap();
        maxJson += TIMES_INPUT * size.json();
        require(heap, json);
    }

    /** Charges new bytes while the rest of the expression runs. */
    void hold(long bytes, Rest rest) throws JsonQueryException {
        reserve((double) bytes);
        held += bytes;
        inFlight += bytes;
        try {
            rest.run();
        } finally {
            held -= bytes;
            inFlight -= bytes;
        }
    }

    /** The frame of the operation whose own code is running. */
    Frame frame() {
        return frame;
    }

    /** Starts a frame, to be closed when its operation ends. */
    Frame enter() {
        clock.step();
        frame = new Frame(frame);
        return frame;
    }

    interface Rest {
        void run() throws JsonQueryException;
    }

    /** One call of an operation that makes or keeps values. */
    final class Frame implements AutoCloseable {
        private final Frame outer;
        private final long inFlightBefore = inFlight;
        private final long allocatedBefore = lastAllocated;
        private long kept;

        /** The part of {@code kept} that is the state of a reduce or foreach. */
        long state;

        private Frame(@Nullable Frame outer) {
            this.outer = outer == null ? this : outer;
        }

        /** The new bytes that an operand's value, now in its callback, can refer to. */
        long arriving() {
            return inFlight - inFlightBefore;
        }

        /** What keeping a value costs, given that at most so many of its bytes are new. */
        long costOf(JsonNode value, long atMost) {
            return atMost <= SMALL ? atMost : Math.min(atMost, sizes.of(value).heap());
        }

        /** Admits a result. It may share most of itself with others, so it costs no more than was allocated. */
        long costOfResult(JsonNode result) {
            long heap = admit(result).heap();
            if (heap < LARGE || allocatedBefore < 0) {
                return heap;
            }
            lastAllocated = Clock.allocatedBytes();
            return Math.min(heap, lastAllocated - allocatedBefore);
        }

        /** Charges bytes until the frame is closed, or gives some back. The next reservation finds an excess. */
        void keep(long bytes) {
            kept += bytes;
            held += bytes;
        }

        void emit(JsonNode result, @Nullable Path path, long cost, PathOutput output) throws JsonQueryException {
            clock.check();
            reserve((double) cost);
            long reachable = cost + kept;
            held += cost;
            inFlight += reachable;
            frame = outer;
            try {
                output.emit(result, path);
            } finally {
                frame = this;
                inFlight -= reachable;
                held -= cost;
            }
        }

        @Override
        public void close() {
            held -= kept;
            frame = outer;
        }
    }

    /** A variable refers to its last value until it gets the next, which this charges for. */
    final class Binding implements AutoCloseable {
        private final long inFlightBefore = inFlight;
        private long cost;

        void bind(JsonNode value, @Nullable Path path, PathOutput output) throws JsonQueryException {
            long arriving = inFlight - inFlightBefore;
            close();
            try {
                output.emit(value, path);
            } finally {
                cost = arriving;
                held += cost;
            }
        }

        long cost() {
            return cost;
        }

        @Override
        public void close() {
            held -= cost;
            cost = 0;
        }
    }
}
