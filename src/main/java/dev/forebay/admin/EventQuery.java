package dev.forebay.admin;

import dev.forebay.history.store.EventFilter;
import dev.forebay.history.store.Ref;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Query;
import dev.forebay.job.Verdict;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parameters or fields that pick events. {@code given} has null for one that is absent. */
record EventQuery(Function<String, @Nullable String> given, long now) {
    private static final List<String> FILTER =
            List.of("source", "tenant", "id", "ref", "type", "outcome", "since", "until", "text");
    private static final int LONGEST = 4096;
    /** A replay's cursor also has the moment at which it began, so that it never catches up with new events. */
    private static final Pattern CURSOR = Pattern.compile("([^~]+)(?:~([0-9]{1,14}))?");

    static String[] filterAnd(String... others) {
        return Stream.concat(FILTER.stream(), Stream.of(others)).toArray(String[]::new);
    }

    /** A null is refused, since a caller's unset variable would widen the change. */
    static EventQuery of(BodyFields body, long now) {
        body.only(filterAnd()).fieldNames().forEachRemaining(body::require);
        return new EventQuery(name -> body.optionalText(name, LONGEST), now);
    }

    boolean isOpen() {
        return FILTER.stream().allMatch(name -> given.apply(name) == null);
    }

    /** The events that it means, on all pages. */
    EventFilter filter() {
        return filter(null);
    }

    /** Without an outcome or a ref, a replay takes the accepted events. */
    EventFilter filterOfReplay() {
        return filter(given.apply("ref") == null ? Verdict.ACCEPTED : null).earlierThan(Ref.before(begunAt() + 1));
    }

    /** The last event that an earlier call has dealt with. */
    Ref afterOr(Ref start) {
        Matcher cursor = cursor();
        Ref after = cursor == null ? start : Ref.parse(cursor.group(1));
        if (after == null) {
            throw Query.notACursor();
        }
        return after;
    }

    @Nullable
    String cursorOfReplay(@Nullable Ref next) {
        return next == null ? null : next + "~" + begunAt();
    }

    private long begunAt() {
        Matcher cursor = cursor();
        return cursor == null || cursor.group(2) == null ? now : Long.parseLong(cursor.group(2));
    }

    private @Nullable Matcher cursor() {
        String after = given.apply("after");
        Matcher cursor = after == null ? null : CURSOR.matcher(after);
        if (cursor != null && !cursor.matches()) {
            throw Query.notACursor();
        }
        return cursor;
    }

    private EventFilter filter(@Nullable Verdict usual) {
        Verdict outcome = Query.choice("outcome", given.apply("outcome"), Verdict.values());
        EventFilter filter = new EventFilter(
                given.apply("source"),
                given.apply("tenant"),
                given.apply("id"),
                given.apply("type"),
                outcome == null ? usual : outcome,
                given.apply("text"),
                timeOr("since", Ref.FIRST),
                timeOr("until", Ref.LAST));
        if (filter.above().compareTo(filter.below()) > 0) {
            throw Query.invalid("since", "must not be later than until");
        }
        String text = given.apply("ref");
        Ref ref = text == null ? null : Ref.parse(text.strip());
        if (text != null && ref == null) {
            throw Query.invalid("ref", "must be an event's ref, or a reply's Forebay-Request-Id");
        }
        return ref == null ? filter : filter.only(ref);
    }

    private Ref timeOr(String name, Ref fallback) {
        Long time = Query.moment(name, given.apply(name), now);
        return time == null ? fallback : Ref.before(time);
    }
}
