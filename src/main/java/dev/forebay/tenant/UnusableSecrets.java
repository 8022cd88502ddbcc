package dev.forebay.tenant;

/** A tenant exists, but this gateway cannot verify its requests. The message says why, and quotes no secret. */
public final class UnusableSecrets extends RuntimeException {
    UnusableSecrets(String why) {
        super(why, null, false, false);
    }
}
