package dev.forebay.webhook;

import dev.forebay.base.JsonSpan;
import dev.forebay.config.sender.EventConfig;
import dev.forebay.config.sender.Provider;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.request.Times;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a request as events, by its preset alone. */
record EventReader(Provider provider, EventConfig config) {
    /** Roughly what a job takes beside its data. */
    private static final int JOB_OVERHEAD = 256;

    /** An envelope repeats the id and the type, and a JSON escape can take this many bytes. */
    private static final int MAX_BYTES_PER_CHARACTER = 6;

    /**
     * One event per item of a batch, if they fit the room; otherwise one for the whole request.
     *
     * @param room the bytes that all events may take together
     * @param repeated gives the bytes that each event's envelope adds to its body
     */
    Events read(Delivery delivery, JsonSpan body, long room, IntSupplier repeated) {
        byte[] whole = body.isAbsent() ? null : body.bytes();
        List<Batches.Part> parts = config.batches() ? Batches.partsOf(provider, delivery, body) : List.of();
        if (parts.isEmpty()) {
            return new Events(List.of(describe(new Fields(delivery, body), null, whole)), false);
        }
        List<Event> events = parts.stream()
                .map(part -> describe(new Fields(delivery, part.item()), part.type(), whole))
                .toList();
        if (!config.unbatch()) {
            return new Events(List.of(merge(events, whole)), false);
        }
        if (events.size() == 1) {
            return new Events(events, false);
        }
        List<Event> split = new ArrayList<>(events.size());
        long left = room - (long) events.size() * (repeated.getAsInt() + JOB_OVERHEAD);
        for (int index = 0; index < events.size() && left >= 0; index++) {
            byte[] pruned = parts.get(index).body().get();
            Event event = events.get(index);
            left -= pruned.length + MAX_BYTES_PER_CHARACTER * (lengthOf(event.id()) + lengthOf(event.type()));
            split.add(new Event(event.id(), event.dedupKey(), event.type(), event.occurredAt(), pruned));
        }
        return left >= 0 ? new Events(split, false) : new Events(List.of(merge(events, whole)), true);
    }

    /** The flag says that a batch stayed whole for want of room. */
    record Events(List<Event> list, boolean tooLargeToSplit) {}

    private Event describe(Fields fields, @Nullable String givenType, byte @Nullable [] body) {
        String id = fields.text(config.id().field());
        String key = id == null || config.idScope().isEmpty()
                ? id
                : join(Stream.concat(
                        Stream.of(id),
                        config.idScope().stream().map(scope -> Objects.requireNonNullElse(fields.text(scope), ""))));
        boolean typed = givenType != null && !givenType.isEmpty();
        String type = typed ? givenType : fields.text(config.type().field());
        return new Event(id, key, type, Times.parse(fields.text(config.time().field())), body);
    }

    /** A whole batch is a repeat if all of it is, and as old as its newest event. */
    private static Event merge(List<Event> events, byte @Nullable [] body) {
        List<String> keys =
                events.stream().map(Event::dedupKey).filter(Objects::nonNull).toList();
        List<Long> times =
                events.stream().map(Event::occurredAt).filter(Objects::nonNull).toList();
        String key = keys.size() == events.size() ? join(keys.stream()) : null;
        Long newest = times.size() == events.size() ? Collections.max(times) : null;
        return new Event(null, key, null, newest, body);
    }

    private static long lengthOf(@Nullable String text) {
        return text == null ? 0 : text.length();
    }

    /** Each text is preceded by its length, so that two different lists never give the same result. */
    private static String join(Stream<String> texts) {
        return texts.map(text -> text.length() + ":" + text).collect(Collectors.joining());
    }
}
