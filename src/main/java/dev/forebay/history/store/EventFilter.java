package dev.forebay.history.store;

import dev.forebay.job.Verdict;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which events are meant. A null matches any, and the two bounds are outside the range. */
public record EventFilter(
        @Nullable String source,
        @Nullable String tenant,
        @Nullable String id,
        @Nullable String type,
        @Nullable Verdict outcome,
        @Nullable String text,
        Ref above,
        Ref below) {
    public static final EventFilter ALL = new EventFilter(null, null, null, null, null, null, Ref.FIRST, Ref.LAST);

    public EventFilter laterThan(Ref ref) {
        return new EventFilter(source, tenant, id, type, outcome, text, Collections.max(List.of(above, ref)), below);
    }

    public EventFilter earlierThan(Ref ref) {
        return new EventFilter(source, tenant, id, type, outcome, text, above, Collections.min(List.of(below, ref)));
    }

    /** A request's id stands for all its events. */
    public EventFilter only(Ref ref) {
        int next = ref.part() == Ref.WHOLE ? Integer.MAX_VALUE : ref.part() + 1;
        return laterThan(new Ref(ref.request(), ref.part() - 1)).earlierThan(new Ref(ref.request(), next));
    }
}
