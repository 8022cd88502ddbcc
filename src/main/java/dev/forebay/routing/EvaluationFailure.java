package dev.forebay.routing;

/** An expression that gave no usable result. Its message is safe to log. */
public final class EvaluationFailure extends RuntimeException {
    private final String detail;
    private final boolean runaway;

    EvaluationFailure(String key, String cause, String detail, boolean runaway) {
        super(key + " gave no result: " + cause, null, false, false);
        this.detail = key + ": " + detail;
        this.runaway = runaway;
    }

    EvaluationFailure(String key, String cause) {
        this(key, cause, cause, false);
    }

    /** It may quote the event, so it is stored with the event and never logged. */
    String detail() {
        return detail;
    }

    boolean isRunaway() {
        return runaway;
    }
}
