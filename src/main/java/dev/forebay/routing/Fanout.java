package dev.forebay.routing;

import dev.forebay.config.RouteConfig;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The jobs that the events of one request have come to, in order. */
public final class Fanout {
    /** The most that one request may make, so that any request fits in memory. */
    public static final int MAX_JOBS = 100_000;

    public static final long MAX_OPTION_BYTES = 64 << 20;

    /** Options are kept both as text and as a tree, which takes about this much more. */
    private static final int OPTIONS_TREE = 512;

    private final List<RoutedJob> jobs = new ArrayList<>(1);
    private final List<Integer> unmatched = new ArrayList<>(0);
    private final List<String> faults = new ArrayList<>(0);
    private final Map<JobOptions, JobOptions> options = new HashMap<>();
    private long optionBytes;
    private int events;
    private int unreadable;
    private long madeBytes;

    public List<RoutedJob> jobs() {
        return jobs;
    }

    /** The indexes of the events that no route took. */
    public List<Integer> unmatched() {
        return unmatched;
    }

    /** How many events are to be parked, since no route could read them. */
    public int unreadable() {
        return unreadable;
    }

    /** What could not be done as configured, fit for a log. */
    public List<String> faults() {
        return faults;
    }

    /** The memory that the jobs' data, options and errors take beyond the request's own. */
    public long madeBytes() {
        return madeBytes + optionBytes;
    }

    public boolean isTooLarge() {
        return jobs.size() > MAX_JOBS || optionBytes > MAX_OPTION_BYTES;
    }

    public void fault(String fault) {
        faults.add(fault);
    }

    public void made(long bytes) {
        madeBytes += bytes;
    }

    void add(RouteConfig route, RoutedEvent event, Job job) {
        Job kept = job.options().equals(route.options()) ? job : job.withOptions(shared(job.options()));
        jobs.add(new RoutedJob(route.queue(), route.id(), events, kept, event.input()));
        made(job.data() == event.data() ? 0 : job.data().length);
    }

    /** A context repeats the request's headers and options for each job, so it counts against the limit of options. */
    void addFailed(RouteConfig route, RoutedEvent event, Job unshaped, Reason reason, FailedRoute failed) {
        String error = failed.toError();
        long context =
                failed.context() == null ? 0 : error.length() - failed.message().length();
        add(route, event, unshaped.failedWith(new Job.Failure(reason, error)));
        unreadable += reason == Reason.UNREADABLE ? 1 : 0;
        optionBytes += 2 * context;
        made(2 * (error.length() - context));
    }

    void endEvent() {
        if (jobs.isEmpty() || jobs.get(jobs.size() - 1).index() != events) {
            unmatched.add(events);
        }
        events++;
    }

    private JobOptions shared(JobOptions made) {
        return options.computeIfAbsent(made, first -> {
            optionBytes += OPTIONS_TREE + 2L * first.json().length();
            return first;
        });
    }
}
