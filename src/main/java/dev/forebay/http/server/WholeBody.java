package dev.forebay.http.server;

/** A request's body. The two are the same array unless it was compressed. */
@SuppressWarnings("ArrayRecordComponent") // They are never changed, and too large to copy.
public record WholeBody(byte[] decoded, byte[] sent) {}
