package dev.forebay.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Texts;
import java.util.List;

/** Takes out of a reply what a viewer may not read. It goes by the fields' names, so it covers every route. */
final class Payloads {
    /** What a sender or a worker has written, and the texts and filters that can quote it. */
    private static final List<String> FIELDS = Texts.words("""
            data opts returnvalue progress logs headers query body rawBody rawBodyBase64
            error failedReason stacktrace detail filter""");

    private Payloads() {}

    /** Each object that loses fields names them under {@code withheld}. */
    static void withholdFrom(JsonNode reply) {
        if (reply instanceof ObjectNode object) {
            List<String> found = FIELDS.stream().filter(object::hasNonNull).toList();
            object.remove(found);
            found.forEach(name -> object.withArrayProperty("withheld").add(name));
        }
        reply.forEach(Payloads::withholdFrom);
    }
}
