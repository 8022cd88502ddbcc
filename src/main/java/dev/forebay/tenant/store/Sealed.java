package dev.forebay.tenant.store;

/** A tenant as it is stored, with its secrets encrypted. */
@SuppressWarnings("ArrayRecordComponent") // The bytes are never changed.
public record Sealed(String source, String name, byte[] secrets) {}
