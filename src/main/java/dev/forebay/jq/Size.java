package dev.forebay.jq;

/**
 * How large a value is, with a part that occurs twice counted twice.
 *
 * @param json about the length of its JSON text in ASCII
 * @param heap an estimate of its bytes in memory
 */
record Size(long json, long heap, int depth) {
    /** The size of two strings or two arrays joined. */
    Size plus(Size other) {
        return new Size(json + other.json, heap + other.heap, Math.max(depth, other.depth));
    }
}
