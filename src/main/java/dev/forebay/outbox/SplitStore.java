package dev.forebay.outbox;

import dev.forebay.job.Split;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The splits, which all gateways share. Their ttl runs on the outbox's clock. */
public interface SplitStore {
    int MOST_SPLITS = 100;

    Future<List<Split>> all();

    /** Empty if there are too many. */
    Future<Optional<Split>> open(String id, String queue, String filter, Duration lease, Duration drainTimeout);

    /** Empty if it is too late, or someone has ended it and this is no {@code resume}. */
    Future<Optional<Split>> renew(String id, boolean resume);

    /** Empty if there is no such split. */
    Future<Optional<Split>> end(String id, boolean returnNow);

    /** Gives whether it is past being taken up again, so that its jobs may return. */
    Future<Boolean> beginReturn(String id);

    Future<Void> delete(String id);
}
