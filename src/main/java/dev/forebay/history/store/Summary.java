package dev.forebay.history.store;

import dev.forebay.base.Texts;
import dev.forebay.job.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An event without its content.
 *
 * @param refusal the check that its request failed
 */
public record Summary(
        Ref ref,
        boolean isTopic,
        String source,
        @Nullable String tenant,
        @Nullable String id,
        @Nullable String type,
        Verdict outcome,
        @Nullable String refusal,
        List<JobLink> jobs) {
    /** A longer id or type is cut short, and is searched for likewise. */
    private static final int LONGEST = 1024;

    /** Whether its request was turned away, and has not been recovered. */
    public boolean isRefusal() {
        return refusal != null && (outcome == Verdict.REFUSED || outcome == Verdict.FAILED);
    }

    static @Nullable String storable(@Nullable String text) {
        return text == null ? null : Texts.mend(text, LONGEST);
    }
}
