package dev.forebay.outbox;

import dev.forebay.queue.Split;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The splits, which all gateways share. Their ttl runs on the outbox's clock. */
public interface SplitStore {
    int MOST_SPLITS = 100;
    int MOST_OF_A_CLIENT = 10;

    /** What {@link Split} has of the same names. */
    record Wanted(
            String queue, boolean isMirror, Split.Owner owner, String filter, Duration ttl, Duration drainTimeout) {}

    Future<List<Split>> all();

    /** Gives the new split, or nothing if there are too many. */
    Future<Optional<Split>> open(String id, Wanted wanted);

    /** Gives nothing if it is too late, or if someone has ended the split and this is no {@code resume}. */
    Future<Optional<Split>> renew(String id, boolean resume);

    /** Gives nothing if there is no such split. */
    Future<Optional<Split>> end(String id, boolean returnNow);

    /** Gives whether the split can no longer be resumed, so that its jobs may return. */
    Future<Boolean> beginReturn(String id);

    Future<Void> delete(String id);
}
