package dev.forebay.webhook;

import dev.forebay.body.Body;
import dev.forebay.config.sender.EventConfig;
import dev.forebay.config.sender.Provider;
import dev.forebay.config.sender.Shape;
import dev.forebay.config.sender.Value;
import dev.forebay.webhook.request.Batch;
import dev.forebay.webhook.request.RequestValues;
import dev.forebay.webhook.request.Times;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Reads a request as events, by its provider alone. */
record EventReader(Provider provider, EventConfig config) {
    /** Roughly what a job takes beside its data. */
    private static final int JOB_OVERHEAD = 256;

    /** An envelope repeats the id and the type, and a JSON escape can take this many bytes. */
    private static final int MAX_BYTES_PER_CHARACTER = 6;

    /** The flag says that a batch stayed whole for want of room. */
    record Events(List<Event> list, boolean tooLargeToSplit) {}

    /**
     * One event per item of a batch, if they fit the room; otherwise one for the whole request.
     *
     * @param room the bytes that all events may take together
     * @param repeated gives the bytes that each event's envelope adds to its body
     */
    Events read(RequestValues request, Shape shape, long room, IntSupplier repeated) {
        Body whole = request.body();
        Batch batch = provider.batch().isEmpty() ? null : new Batch(provider.batch(), request);
        if (batch == null || batch.items().isEmpty()) {
            boolean hidesEvents = batch != null && batch.isBeyondReach() && config.unbatch();
            return new Events(List.of(describe(request, shape, hidesEvents ? whole.unreadable() : whole)), false);
        }
        List<Batch.Item> items = batch.items();
        List<Event> events = items.stream()
                .map(item -> describe(item.values(), item.shape(), whole))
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
            byte[] pruned = items.get(index).body().get();
            Event event = events.get(index);
            left -= pruned.length + MAX_BYTES_PER_CHARACTER * (lengthOf(event.id()) + lengthOf(event.type()));
            split.add(event.withBody(Body.of(pruned)));
        }
        return left >= 0 ? new Events(split, false) : new Events(List.of(merge(events, whole.unreadable())), true);
    }

    /** The request's one event, or none in particular if it has several. */
    Event claimOf(RequestValues request, Shape shape) {
        List<Batch.Item> items = provider.batch().isEmpty() ? List.of() : new Batch(provider.batch(), request).items();
        if (items.isEmpty()) {
            return describe(request, shape, request.body());
        }
        return items.size() == 1 && config.unbatch()
                ? describe(items.get(0).values(), items.get(0).shape(), request.body())
                : Event.of(request.body());
    }

    private Event describe(RequestValues values, Shape shape, Body body) {
        String type = values.text(config.type().of(shape.type()));
        return new Event(
                values.text(shape.id()),
                keyOf(values, shape),
                type,
                shape.name().isNone() ? type : values.text(shape.name()),
                Times.parse(values.text(config.time().of(shape.time()))),
                body);
    }

    /** Keys are stored, so they go by a header's bytes however those are read. */
    private Event.@Nullable Key keyOf(RequestValues values, Shape shape) {
        String id =
                config.dedupWindow() == null || config.id().expression() != null ? null : values.textAsSent(shape.id());
        if (id == null) {
            return null;
        }
        String current = scoped(id, values, shape.scope());
        return new Event.Key(current, shape.formerScope() == null ? current : scoped(id, values, shape.formerScope()));
    }

    private static String scoped(String id, RequestValues values, List<Value> scope) {
        if (scope.isEmpty()) {
            return id;
        }
        List<String> texts = new ArrayList<>(List.of(id));
        scope.forEach(part -> texts.add(Objects.requireNonNullElse(values.textAsSent(part), "")));
        return join(texts);
    }

    /** A whole batch is a repeat if all of it is, and as old as its newest event. */
    private static Event merge(List<Event> events, Body body) {
        List<Event.Key> keys =
                events.stream().map(Event::key).filter(Objects::nonNull).toList();
        List<Long> times =
                events.stream().map(Event::occurredAt).filter(Objects::nonNull).toList();
        Event.Key key = keys.size() == events.size()
                ? new Event.Key(
                        join(keys.stream().map(Event.Key::current).toList()),
                        join(keys.stream().map(Event.Key::former).toList()))
                : null;
        return new Event(null, key, null, null, times.size() == events.size() ? Collections.max(times) : null, body);
    }

    private static long lengthOf(@Nullable String text) {
        return text == null ? 0 : text.length();
    }

    /** Each text is preceded by its length, so that two different lists never give the same result. */
    private static String join(List<String> texts) {
        StringBuilder joined = new StringBuilder();
        texts.forEach(text -> joined.append(text.length()).append(':').append(text));
        return joined.toString();
    }
}
