package dev.forebay.webhook.verify;

import dev.forebay.config.sender.Template.Kind;
import dev.forebay.config.sender.Template.Part;
import dev.forebay.config.sender.Value;
import dev.forebay.webhook.request.RequestValues;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what a request offers as its proof. A sender or a proxy may add a line to a header, and any of them may be right. */
final class Proofs {
    /** A sender that rotates its keys sends two or three, and each may cost a pass over the body. */
    static final int MOST = 8;

    /** Unlike a header, a field is as long as the body may be. */
    private static final int LONGEST_FIELD = 8192;

    private Proofs() {}

    /** The lines of the first header that has any, or else the field. */
    static List<String> in(RequestValues request, Value carrier) {
        Part header = carrier.choices().get(0).sole(Kind.HEADER);
        if (header == null) {
            String field = request.text(carrier);
            return field == null || field.length() > LONGEST_FIELD ? List.of() : List.of(field);
        }
        for (String name : header.names()) {
            List<String> lines = request.delivery().headers().getAll(name);
            if (!lines.isEmpty()) {
                return lines;
            }
        }
        return List.of();
    }

    /** As {@link #in}, and since a proxy may have joined lines with commas, each part of one too. */
    static List<String> offered(RequestValues request, Value carrier) {
        List<String> lines = in(request, carrier);
        return Stream.concat(
                        lines.stream(),
                        lines.stream()
                                .filter(line -> line.contains(","))
                                .flatMap(line -> Stream.of(line.split(",", MOST))))
                .map(String::strip)
                .filter(text -> !text.isEmpty())
                .limit(MOST)
                .toList();
    }

    /** Gives the best verdict on any that is offered. */
    static Verification best(RequestValues request, Value carrier, Function<String, Verification> check) {
        Verification verdict = missing(carrier);
        for (String proof : offered(request, carrier)) {
            verdict = verdict == Verification.VERIFIED ? verdict : verdict.orBetter(check.apply(proof));
        }
        return verdict;
    }

    static Verification missing(Value carrier) {
        return carrier.isField() ? Verification.MALFORMED : Verification.HEADER_MISSING;
    }

    /** The rest of the text; null if it has another prefix. */
    static @Nullable String after(String prefix, String text) {
        return text.regionMatches(true, 0, prefix, 0, prefix.length())
                ? text.substring(prefix.length()).strip()
                : null;
    }
}
