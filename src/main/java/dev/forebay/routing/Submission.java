package dev.forebay.routing;

import dev.forebay.intake.Intake;
import dev.forebay.job.Cost;
import dev.forebay.queue.Queue;
import dev.forebay.tracing.TraceContext;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Hands the jobs of one request to intake, a turn's worth at a time. However many they are, each then has its whole time
 * with the stores, and other requests get in between.
 */
public final class Submission {
    private final Intake intake;
    private final TraceContext trace;
    private final List<RoutedJob> jobs;
    private final int[] order;
    private final JobResult[] results;
    private final Promise<List<JobResult>> done = Promise.promise();
    private int submitted;
    private int unanswered;

    private Submission(Intake intake, TraceContext trace, List<RoutedJob> jobs) {
        this.intake = intake;
        this.trace = trace;
        this.jobs = jobs;
        this.order = byQueue(jobs);
        this.results = new JobResult[jobs.size()];
    }

    /** Gives the results in the order of the jobs, once each has its outcome. */
    public static Future<List<JobResult>> run(Intake intake, TraceContext trace, List<RoutedJob> jobs) {
        Submission submission = new Submission(intake, trace, jobs);
        submission.submitMore();
        return submission.done.future();
    }

    /** Keeps each queue's jobs together and in order, so that they fill its batches. */
    private static int[] byQueue(List<RoutedJob> jobs) {
        if (jobs.size() <= Cost.WORK_PER_TURN) {
            int[] asGiven = new int[jobs.size()];
            Arrays.setAll(asGiven, index -> index);
            return asGiven;
        }
        Map<Queue, IntStream.Builder> indexes = new LinkedHashMap<>();
        for (int index = 0; index < jobs.size(); index++) {
            indexes.computeIfAbsent(jobs.get(index).queue(), first -> IntStream.builder())
                    .add(index);
        }
        return indexes.values().stream().flatMapToInt(IntStream.Builder::build).toArray();
    }

    private void submitMore() {
        if (submitted == order.length) {
            done.complete(Arrays.asList(results));
            return;
        }
        int first = submitted;
        long data = 0;
        do {
            data += jobs.get(order[submitted++]).job().data().length;
        } while (submitted < order.length && !Cost.fillsTurn(submitted - first, data));
        int end = submitted;
        unanswered = end - first;
        for (int at = first; at < end; at++) {
            submit(order[at]);
        }
    }

    private void submit(int index) {
        RoutedJob routed = jobs.get(index);
        Queue queue = routed.queue();
        intake.submit(queue, trace.applyTo(routed.job(), queue)).onSuccess(outcome -> {
            results[index] = new JobResult(routed, routed.index(), outcome);
            if (--unanswered == 0) {
                submitMore();
            }
        });
    }
}
