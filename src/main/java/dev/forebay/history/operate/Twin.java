package dev.forebay.history.operate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.forebay.history.Redactor;
import dev.forebay.history.store.Content;
import dev.forebay.history.store.Head;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.routing.Fanout;
import dev.forebay.routing.RoutedJob;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that a redacted event makes with another text in place of each mark. What differs from its real jobs comes
 * from a redacted value, and so would be the same for events that are not.
 */
final class Twin {
    /** It needs no escape in JSON or a form, and shares neither its start, its end nor its length with the mark. */
    private static final String STAND_IN = "1.another@value.0";

    private static final String MARK_IN_FORM = URLEncoder.encode(Redactor.MARK, UTF_8);

    private record Place(int index, @Nullable String route) {
        Place(RoutedJob routed) {
            this(routed.index(), routed.route());
        }
    }

    private final Map<Place, Job> jobs;

    Twin(Fanout fanout) {
        jobs = fanout.jobs().stream().collect(Collectors.toMap(Place::new, RoutedJob::job));
    }

    static Content of(Content content) {
        Head head = content.head();
        Map<String, String> headers = new LinkedHashMap<>(head.headers());
        headers.replaceAll((name, value) -> of(value));
        String query = head.query() == null ? null : of(head.query());
        return new Content(
                new Head(
                        head.method(),
                        head.path(),
                        query,
                        headers,
                        head.sent(),
                        true,
                        head.refused(),
                        head.published()),
                of(new String(requireNonNull(content.body()), ISO_8859_1)).getBytes(ISO_8859_1));
    }

    static String of(String text) {
        return text.replace(Redactor.MARK, STAND_IN).replace(MARK_IN_FORM, STAND_IN);
    }

    boolean sharesKeyOf(RoutedJob routed) {
        Job twin = jobs.get(new Place(routed));
        return twin != null && Objects.equals(twin.key(), routed.job().key());
    }

    /** Whether it has the job's {@code jobId} and {@code deduplication}, by which Redis drops a job. */
    boolean sharesNamesOf(RoutedJob routed) {
        Job twin = jobs.get(new Place(routed));
        return namesIn(twin == null ? JobOptions.NONE : twin.options())
                .equals(namesIn(routed.job().options()));
    }

    private static String namesIn(JobOptions options) {
        return options.only(Set.of("jobId", "deduplication")::contains).json();
    }
}
