package dev.forebay.webhook;

import dev.forebay.base.JsonSpan;
import dev.forebay.base.Labelled;
import dev.forebay.webhook.Batches.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Splits Meta's batches. Entries contain changes, and WhatsApp's changes contain messages and statuses. */
final class MetaBatch {
    private enum Kind implements Labelled {
        MESSAGE("messages", "from"),
        STATUS("statuses", "recipient_id");

        final String list;
        final String contact;

        Kind(String list, String contact) {
            this.list = list;
            this.contact = contact;
        }
    }

    private MetaBatch() {}

    static List<Part> partsOf(JsonSpan body) {
        List<Part> parts = new ArrayList<>();
        JsonSpan entries = body.get("entry");
        for (JsonSpan entry : entries.items()) {
            UnaryOperator<byte[]> aroundEntry = only -> body.replacing(entries, JsonSpan.arrayOf(only));
            JsonSpan changes = entry.get("changes");
            if (changes.items().isEmpty()) {
                parts.add(new Part(JsonSpan.of(null), null, () -> aroundEntry.apply(entry.bytes())));
            }
            for (JsonSpan change : changes.items()) {
                parts.addAll(
                        partsOf(change, only -> aroundEntry.apply(entry.replacing(changes, JsonSpan.arrayOf(only)))));
                if (parts.size() > Batches.MAX_EVENTS) {
                    return List.of();
                }
            }
        }
        return parts.size() > Batches.MAX_EVENTS ? List.of() : parts;
    }

    private static List<Part> partsOf(JsonSpan change, UnaryOperator<byte[]> around) {
        JsonSpan value = change.get("value");
        Map<String, JsonSpan> contacts = new HashMap<>();
        for (JsonSpan contact : value.get("contacts").items()) {
            contacts.put(contact.get("wa_id").text(), contact);
        }
        Set<String> splitLists = new HashSet<>();
        List<Part> parts = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            for (JsonSpan item : value.get(kind.list).items()) {
                splitLists.add(kind.list);
                parts.add(new Part(item, kind.label(), () -> {
                    // Parsers take the first contact for the first message's.
                    String who = item.get(kind.contact).text();
                    JsonSpan contact = who == null ? null : contacts.get(who);
                    Map<String, byte[]> only = contact == null
                            ? Map.of(kind.list, item.bytes())
                            : Map.of(kind.list, item.bytes(), "contacts", contact.bytes());
                    return around.apply(change.replacing(value, value.pruned(only, splitLists)));
                }));
            }
        }
        return parts.isEmpty()
                ? List.of(new Part(JsonSpan.of(null), change.get("field").text(), () -> around.apply(change.bytes())))
                : parts;
    }
}
