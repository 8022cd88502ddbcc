package dev.forebay.job;

/** Names the unconfirmed write that may have put a job into Redis, and the job's place in it, from 0. */
public record UnconfirmedWrite(String token, int index) {}
