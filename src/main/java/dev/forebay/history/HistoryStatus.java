package dev.forebay.history;

import org.jspecify.annotations.Nullable;

/**
 * How one gateway's recording has gone since its start, in events.
 *
 * @param fault why its last write failed, unless one has succeeded since
 */
public record HistoryStatus(
        long recorded,
        long unrecorded,
        long buffered,
        @Nullable String fault) {}
