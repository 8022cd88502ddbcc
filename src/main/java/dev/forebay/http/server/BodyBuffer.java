package dev.forebay.http.server;

import dev.forebay.config.yaml.Units;
import dev.forebay.http.api.Problem;
import io.vertx.core.buffer.Buffer;
import java.util.Arrays;

/** Gathers one body. It takes memory as bytes arrive, so a length that is merely declared costs nothing. */
final class BodyBuffer {
    private static final byte[] EMPTY = {};

    private final int limit;
    private final int expected;
    private byte[] bytes = EMPTY;
    private int length;

    /** Takes -1 for a length that is not declared. Throws a {@link Problem} for one beyond the limit. */
    BodyBuffer(int limit, long declaredLength) {
        if (declaredLength > limit) {
            throw tooLarge(limit);
        }
        this.limit = limit;
        this.expected = declaredLength < 0 ? limit : (int) declaredLength;
    }

    /** Throws a {@link Problem} when the body outgrows its limit. */
    void append(Buffer chunk) {
        int needed = length + chunk.length();
        if (needed > limit) {
            throw tooLarge(limit);
        }
        if (needed > bytes.length) {
            growTo(Math.max(needed, Math.min(2 * bytes.length, expected)));
        }
        chunk.getBytes(bytes, length);
        length = needed;
    }

    void growTo(int capacity) {
        if (capacity > bytes.length) {
            bytes = Arrays.copyOf(bytes, capacity);
        }
    }

    int length() {
        return length;
    }

    int capacity() {
        return bytes.length;
    }

    /** The declared length, or else the limit. */
    int expected() {
        return expected;
    }

    byte[] take() {
        byte[] body = length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
        bytes = EMPTY;
        return body;
    }

    private static Problem tooLarge(int limit) {
        return new Problem(Problem.Code.BODY_TOO_LARGE, "The body is larger than " + Units.describeBytes(limit));
    }
}
