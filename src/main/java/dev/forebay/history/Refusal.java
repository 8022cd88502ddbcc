package dev.forebay.history;

/** Why a request was turned away, with which HTTP status. */
public record Refusal(int status, String check, String detail) {
    /** Only a verified request counts against a rate. */
    boolean followsVerification() {
        return status == 429;
    }
}
