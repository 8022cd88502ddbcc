package dev.forebay.webhook.request;

import dev.forebay.base.Labelled;

/**
 * Which check of a sender's credentials failed, if any. A later constant means that the request got further. No
 * explanation contains a secret or an expected value.
 */
public enum Verification implements Labelled {
    HEADER_MISSING("A header that holds the signature or token, or that the signature covers, is missing"),
    MALFORMED("The signature, token or timestamp does not have the form that this source expects"),
    MISMATCH("The signature or token does not match under any of this source's secrets"),
    BODY_HASH_MISMATCH("The signature is right, but the body does not match bodySHA256"),
    STALE_TIMESTAMP("The signature is right, but its timestamp is outside this source's tolerance"),
    VERIFIED("The signature is right");

    private final String explanation;

    Verification(String explanation) {
        this.explanation = explanation;
    }

    public String explanation() {
        return explanation;
    }

    public Verification orBetter(Verification other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
