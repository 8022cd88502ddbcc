package dev.forebay.routing;

import dev.forebay.job.Job;
import dev.forebay.queue.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A job and its queue.
 *
 * @param route null for a job that a producer addressed to its queue
 * @param index of its event in the request
 */
public record RoutedJob(Queue queue, @Nullable String route, int index, Job job, ExpressionInput input) {
    public RoutedJob with(Job changed) {
        return new RoutedJob(queue, route, index, changed, input);
    }
}
