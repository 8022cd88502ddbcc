package dev.forebay.http.manage;

import dev.forebay.http.problem.Problem;
import dev.forebay.http.problem.ProblemCode;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;

/** Gives a queue back if a path means something for it, and else throws a {@link Problem}. */
public final class QueueKinds {
    private QueueKinds() {}

    static Queue bullMq(Queue queue) {
        return only(queue, queue.config().type() == QueueConfig.Type.BULLMQ, "a queue of type bullmq");
    }

    static Queue withWorkers(Queue queue) {
        QueueConfig.Type type = queue.config().type();
        return only(
                queue,
                type == QueueConfig.Type.BULLMQ || type == QueueConfig.Type.REDISQ,
                "a queue of type bullmq or redisq");
    }

    static Queue withGroups(Queue queue) {
        return only(queue, queue.config().release().groups() != null, "a queue with `groups`");
    }

    public static Queue stream(Queue queue) {
        return only(queue, queue.config().type() == QueueConfig.Type.STREAM, "a queue of type stream");
    }

    private static Queue only(Queue queue, boolean fits, String kind) {
        if (!fits) {
            throw new Problem(ProblemCode.UNSUPPORTED, "This request is for " + kind);
        }
        return queue;
    }
}
