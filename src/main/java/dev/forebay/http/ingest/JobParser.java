package dev.forebay.http.ingest;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.InvalidField;
import dev.forebay.config.yaml.Units;
import dev.forebay.http.api.Problem;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.queue.QueueConfig;
import java.util.ArrayList;
import java.util.List;

/** Reads a producer's job, or array of jobs, for one queue. */
final class JobParser {
    record Parsed(List<Job> jobs, boolean isList) {}

    private JobParser() {}

    /** Throws a {@link Problem} that names the first field at fault. */
    static Parsed parse(byte[] body, QueueConfig queue, long now) {
        EntryParser.Parsed parsed = EntryParser.parse(body, EntryParser.Kind.JOB);
        List<Job> jobs = new ArrayList<>(parsed.entries().size());
        for (EntryParser.Entry entry : parsed.entries()) {
            jobs.add(jobOf(entry, queue, now));
        }
        return new Parsed(jobs, parsed.isList());
    }

    static Job jobOf(EntryParser.Entry entry, QueueConfig queue, long now) {
        checkOptions(entry.options(), queue, entry.path());
        Job job = Job.arriving(
                requireNonNull(entry.name()), entry.data(), entry.options().over(queue.defaults()), now);
        checkSize(job, queue, entry.path());
        return job;
    }

    static void checkOptions(JobOptions options, QueueConfig queue, String path) {
        try {
            queue.driver().check(options);
        } catch (InvalidField invalid) {
            throw Problem.at(Problem.Code.INVALID_JOB, invalid.under("opts").under(path));
        }
    }

    static void checkSize(Job job, QueueConfig queue, String path) {
        if (job.data().length > queue.maxJobSize()) {
            String flaw = "is larger than this queue's limit of " + Units.describeBytes(queue.maxJobSize());
            throw Problem.at(Problem.Code.JOB_TOO_LARGE, new InvalidField("data", flaw).under(path));
        }
        if (job.exceedsSizeLimit()) {
            String flaw =
                    "is larger than the job's sizeLimit of " + job.options().sizeLimit() + " bytes";
            throw Problem.at(Problem.Code.JOB_TOO_LARGE, new InvalidField("data", flaw).under(path));
        }
    }
}
