package dev.forebay.config.store;

import org.jspecify.annotations.Nullable;

/** The part of a key that decides its slot in a Redis Cluster. */
public final class HashTag {
    private HashTag() {}

    /** Null if the whole key decides. */
    public static @Nullable String of(String key) {
        int open = key.indexOf('{');
        int close = key.indexOf('}', open + 1);
        return open >= 0 && close > open + 1 ? key.substring(open + 1, close) : null;
    }
}
