package dev.forebay.jq;

import dev.forebay.base.Texts;
import java.time.Duration;

/** An expression gave no result. The message is fit for a log. It has no cause, which could quote the payload. */
public final class JqFailure extends RuntimeException {
    private static final int MAX_DETAIL = 500;

    private final String detail;
    private final boolean runaway;

    private JqFailure(String reason, String detail, boolean runaway) {
        super(reason, null, false, false);
        this.detail = detail;
        this.runaway = runaway;
    }

    static JqFailure error(String text) {
        String reason = "it raised an error";
        return new JqFailure(reason, Texts.mend(reason + ": " + Texts.mend(text, MAX_DETAIL), MAX_DETAIL), false);
    }

    static JqFailure tooSlow(Duration limit) {
        return runaway("it took over " + limit.toMillis() + " ms");
    }

    static JqFailure tooLarge() {
        return runaway("it needed too much memory");
    }

    static JqFailure tooDeep() {
        return runaway("it recursed too deeply");
    }

    private static JqFailure runaway(String reason) {
        return new JqFailure(reason, reason, true);
    }

    /** The message with jq's own words, which may quote the payload: at most 500 characters of storable text. */
    public String detail() {
        return detail;
    }

    /** Whether it passed a limit of time, memory or depth, rather than raising an ordinary error. */
    public boolean isRunaway() {
        return runaway;
    }
}
