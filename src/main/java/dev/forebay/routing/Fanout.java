package dev.forebay.routing;

import dev.forebay.config.RouteConfig;
import dev.forebay.job.Job;
import java.util.ArrayList;
import java.util.List;

/** The jobs that the events of one request have come to, in order. */
public final class Fanout {
    private final List<RoutedJob> jobs = new ArrayList<>(1);
    private final List<Integer> unmatched = new ArrayList<>(0);
    private final List<String> faults = new ArrayList<>(0);
    private int events;
    private long madeBytes;

    public List<RoutedJob> jobs() {
        return jobs;
    }

    /** The indexes of the events that no route took. */
    public List<Integer> unmatched() {
        return unmatched;
    }

    /** What could not be done as configured, fit for a log. */
    public List<String> faults() {
        return faults;
    }

    /** The bytes of data beyond the request's own. */
    public long madeBytes() {
        return madeBytes;
    }

    public void fault(String fault) {
        faults.add(fault);
    }

    public void made(long bytes) {
        madeBytes += bytes;
    }

    void add(RouteConfig route, RoutedEvent event, Job job) {
        jobs.add(new RoutedJob(route.queue(), route.id(), events, job, event.input()));
        made(job.data() == event.data() ? 0 : job.data().length);
    }

    void endEvent() {
        if (jobs.isEmpty() || jobs.get(jobs.size() - 1).index() != events) {
            unmatched.add(events);
        }
        events++;
    }
}
