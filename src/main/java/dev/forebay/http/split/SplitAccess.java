package dev.forebay.http.split;

import dev.forebay.audit.AuditRecord;
import dev.forebay.config.ClientConfig;
import dev.forebay.config.Config;
import dev.forebay.http.api.Problem;
import dev.forebay.queue.Split;
import java.util.List;
import java.util.stream.Stream;

/** Which splits a caller may see and change. A user's role has been checked by the route. */
record SplitAccess(Config config, AuditRecord.Actor caller) {
    Split.Owner asOwner() {
        return new Split.Owner(caller.name(), caller.port() == AuditRecord.Port.PUBLIC);
    }

    /** Throws a {@link Problem}. */
    void requireRightTo(String queue) {
        if (!hasRightTo(queue)) {
            throw new Problem(
                    Problem.Code.FORBIDDEN,
                    "The client " + caller.name() + " may not split this queue, which needs the right split");
        }
    }

    Stream<Split> visible(List<Split> splits) {
        return splits.stream()
                .filter(split -> !asOwner().isClient() || asOwner().equals(split.owner()));
    }

    /** Throws a {@link Problem}, which for another's split is the same as for none. */
    Split find(List<Split> splits, String id) {
        Split split =
                visible(splits).filter(any -> any.id().equals(id)).findFirst().orElseThrow(SplitAccess::unknown);
        requireRightTo(split.queue());
        return split;
    }

    static Problem unknown() {
        return new Problem(Problem.Code.UNKNOWN_SPLIT, "There is no such split; its jobs may have returned already");
    }

    static Problem ended() {
        return new Problem(Problem.Code.SPLIT_ENDED, "The split has ended");
    }

    private boolean hasRightTo(String queue) {
        return !asOwner().isClient()
                || config.clients().stream()
                        .anyMatch(client ->
                                client.name().equals(caller.name()) && client.may(ClientConfig.Right.SPLIT, queue));
    }
}
