package dev.forebay.job;

import dev.forebay.base.Labelled;

/** Why a job did not go straight into Redis. */
public enum Reason implements Labelled {
    REDIS_OOM,
    REDIS_MEMORY_HIGH,
    REDIS_TIMEOUT,
    REDIS_UNAVAILABLE,
    BACKLOG,
    QUEUE_FULL,
    OUTBOX_ALWAYS,
    OUTBOX_UNAVAILABLE,
    OVERLOADED,
    JOB_TOO_LARGE,
    WRONG_KEY_TYPE,
    EXPRESSION_FAILED,
    TOO_OLD,
    SCHEDULED,
    RATE_LIMITED,
    GROUPED,
    TOO_MANY_PRIORITIES,
    DEAD_LETTER,
    UNKNOWN_GROUP,
    UNDELIVERABLE,
    DISK_FULL,
    DAMAGED,
    UNREADABLE,
    FLOW_REFUSED
}
