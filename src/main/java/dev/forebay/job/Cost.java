package dev.forebay.job;

/**
 * What the jobs of a request take.
 *
 * @param bytes of memory, beyond the request as it was sent
 * @param work for the stores, in which a small job counts as one
 */
public record Cost(long bytes, long work) {
    public static final Cost NONE = new Cost(0, 0);

    /** A request has this many jobs with the stores at a time, or about as much work in data. */
    public static final int WORK_PER_TURN = 1000;

    /** A job's objects, and its part of the reply. */
    private static final int BYTES_PER_JOB = 512;

    /** This much data takes a store about as long as one more job. */
    private static final int DATA_PER_WORK = 4096;

    /** Jobs can share their data in memory, but the stores get {@code data} for each of them. */
    public static Cost of(long jobs, long bytes, long data) {
        return new Cost(jobs * BYTES_PER_JOB + bytes, jobs + data / DATA_PER_WORK);
    }

    public static boolean fillsTurn(long jobs, long data) {
        return Math.max(jobs, data / DATA_PER_WORK) >= WORK_PER_TURN;
    }

    public Cost plus(long moreBytes) {
        return new Cost(bytes + moreBytes, work);
    }

    public long turn() {
        return Math.min(work, WORK_PER_TURN);
    }
}
