package dev.forebay.admin.status;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.Labelled;
import dev.forebay.metrics.Subject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that is wrong, in words for someone on call.
 *
 * @param code stable, for programs
 * @param names of what it is about, as far as they are known
 * @param count of the requests, jobs, keys or events that the cause speaks of
 * @param shared whether it is read from the stores, so that any gateway's latest word on it will do
 */
record Finding(
        String code,
        Severity severity,
        String title,
        Subject.Type about,
        List<String> names,
        @Nullable Long count,
        String cause,
        String remedy,
        boolean shared) {
    /** The gravest comes first. */
    enum Severity implements Labelled {
        /** Events are being lost or refused, or a store is down. */
        CRITICAL,
        WARNING,
        /** Worth a look, but it may be nothing more than a stranger's request. */
        INFO
    }

    private static final int MOST_NAMES = 20;

    /** A finding's code, severity and title, which are the same wherever it is found. */
    record Kind(String code, Severity severity, String title) {
        static Kind critical(String code, String title) {
            return new Kind(code, Severity.CRITICAL, title);
        }

        static Kind warning(String code, String title) {
            return new Kind(code, Severity.WARNING, title);
        }

        Finding of(Subject subject, @Nullable Long count, String cause, String remedy) {
            List<String> names = subject.name().isEmpty() ? List.of() : List.of(subject.name());
            return new Finding(code, severity, title, subject.type(), names, count, cause, remedy, false);
        }

        Finding ofQueues(List<String> queues, @Nullable Long count, String cause, String remedy) {
            return new Finding(code, severity, title, Subject.Type.QUEUE, queues, count, cause, remedy, false);
        }
    }

    Finding asShared() {
        return new Finding(code, severity, title, about, names, count, cause, remedy, true);
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object()
                .put("code", code)
                .put("severity", severity.label())
                .put("title", title)
                .put("about", about.label());
        names.stream().distinct().limit(MOST_NAMES).forEach(json.putArray("names")::add);
        return json.put("count", count)
                .put("cause", cause)
                .put("remedy", remedy)
                .put("shared", shared);
    }
}
