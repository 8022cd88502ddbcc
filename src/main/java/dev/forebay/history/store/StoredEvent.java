package dev.forebay.history.store;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An event as a search finds it.
 *
 * @param bytes of its body, or null if that is not kept
 * @param size of all its content
 */
public record StoredEvent(Summary summary, @Nullable Integer bytes, int size, long dropAt, UUID chunk, int place) {
    public Ref ref() {
        return summary.ref();
    }
}
