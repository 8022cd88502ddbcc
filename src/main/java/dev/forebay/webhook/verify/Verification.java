package dev.forebay.webhook.verify;

import dev.forebay.base.Labelled;

/**
 * Which check of a sender's credentials failed, if any. A later constant means that the request got further. No
 * explanation contains a secret or an expected value.
 */
public enum Verification implements Labelled {
    HEADER_MISSING("A header that holds the signature or token, or that the signature covers, is missing"),
    MALFORMED("The signature, token or timestamp does not have the form that this source expects"),
    FOREIGN_KEY("The certificate is not at one of the sender's own URLs, or is not valid now"),
    CLAIM_MISMATCH("The request is for another topic or audience, or has another claim that this source does not take"),
    MISMATCH("The signature or token does not match under any of this source's secrets"),
    BODY_HASH_MISMATCH("The signature is right, but the body does not match bodySHA256"),
    STALE_TIMESTAMP("The signature is right, but its timestamp is outside this source's tolerance"),
    KEY_UNAVAILABLE("The sender's certificate or key set could not be fetched"),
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
