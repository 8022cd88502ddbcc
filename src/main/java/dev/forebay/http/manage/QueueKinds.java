package dev.forebay.http.manage;

import dev.forebay.config.QueueTypes;
import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.queue.Feature;
import dev.forebay.queue.Queue;

/** Gives a queue back if a path means something for it, and else throws a {@link Problem}. */
public final class QueueKinds {
    private QueueKinds() {}

    public static Queue with(Feature feature, Queue queue) {
        return queue.has(feature) ? queue : only(queue, false, QueueTypes.describe(feature));
    }

    static Queue withGroups(Queue queue) {
        return only(queue, queue.config().release().groups() != null, "a queue with `groups`");
    }

    private static Queue only(Queue queue, boolean fits, String kind) {
        if (!fits) {
            throw new Problem(ProblemCode.UNSUPPORTED, "This request is for " + kind);
        }
        return queue;
    }
}
