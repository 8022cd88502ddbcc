package dev.forebay.queue;

/** Something that a type of queue may be able to do. Code asks for these, and never which type a queue has. */
public enum Feature {
    /** Jobs are stored, in Redis or else in the outbox. Without this they are published, at most once. */
    DURABLE,
    /** Redis can keep a job until its delay is over. Without this the job waits in the outbox. */
    DELAYS,
    /** Workers run the jobs, and one that has failed can be retried. */
    RETRIES,
    /** A job can be promoted or given another priority, and jobs can be counted by priority. */
    REORDERING,
    /** Some of the jobs can be diverted to a temporary queue. */
    SPLITS,
    /** Some of the jobs can be copied to a temporary queue. */
    MIRRORS,
    /** Each consumer group reads every event, so Redis has no single state for one, and no index of their ids. */
    CONSUMER_GROUPS,
    /** A worker can lease jobs over HTTP, and a caller can wait for a job's result. */
    WORKERS,
    /** A job can wait for its children. */
    FLOWS,
    /** Jobs can be made on a schedule. */
    SCHEDULERS,
    /** Workers read a trace context from the job's options. */
    TRACING
}
