package dev.forebay.admin.status;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.Labelled;
import dev.forebay.metrics.Subject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that is wrong, in words for someone on call. Each setter gives the finding back. */
final class Finding {
    /** The gravest comes first. */
    enum Severity implements Labelled {
        /** Events are being lost or refused, or a store is down. */
        CRITICAL,
        WARNING,
        /** Worth a look, but it may be nothing more than a stranger's request. */
        INFO
    }

    private static final int MOST_NAMES = 20;

    private final Severity severity;
    private final ObjectNode json;
    private @Nullable String causeWithoutQuote;

    /** The code is stable, for programs. Until it is told otherwise, a finding is about the gateway. */
    Finding(Severity severity, String code, String title) {
        this.severity = severity;
        this.json = Json.object()
                .put("code", code)
                .put("severity", severity.label())
                .put("title", title);
        about(Subject.GATEWAY).counting(null).because("").remedy("");
        json.put("shared", false);
    }

    static Finding critical(String code, String title) {
        return new Finding(Severity.CRITICAL, code, title);
    }

    static Finding warning(String code, String title) {
        return new Finding(Severity.WARNING, code, title);
    }

    Finding about(Subject subject) {
        return about(subject.type(), subject.name().isEmpty() ? List.of() : List.of(subject.name()));
    }

    Finding about(SomeQueues queues) {
        return about(Subject.Type.QUEUE, queues.names());
    }

    private Finding about(Subject.Type type, List<String> names) {
        json.put("about", type.label());
        names.stream().distinct().limit(MOST_NAMES).forEach(json.putArray("names")::add);
        return this;
    }

    /** Takes the number of requests, jobs, keys or events that the cause speaks of. */
    Finding counting(@Nullable Long count) {
        json.put("count", count);
        return this;
    }

    Finding because(String cause) {
        json.put("cause", cause);
        return this;
    }

    /** Adds a sentence to the cause that may have a payload or a secret in it. */
    Finding quoting(String sentence) {
        causeWithoutQuote = json.path("cause").asText();
        return because(causeWithoutQuote + " " + sentence + ".");
    }

    Finding remedy(String remedy) {
        json.put("remedy", remedy);
        return this;
    }

    /** Says that it is read from the stores, so that any gateway's latest word on it will do. */
    Finding shared() {
        json.put("shared", true);
        return this;
    }

    Severity severity() {
        return severity;
    }

    ObjectNode toJson() {
        return json;
    }

    /** For a viewer. */
    ObjectNode withoutQuote() {
        if (causeWithoutQuote == null) {
            return json;
        }
        ObjectNode cut = json.deepCopy().put("cause", causeWithoutQuote + " An operator is shown more.");
        cut.putArray("withheld").add("cause");
        return cut;
    }
}
