package dev.forebay.job;

/**
 * The window of an idempotency key, as Redis keeps it.
 *
 * @param member its name in Redis
 * @param key of a packed window, it has only the first 12 characters of the digest
 * @param length in milliseconds, rounded down; 0 if it is unknown
 */
public record IdempotencyWindow(String member, IdempotencyKey key, long length) {}
