package dev.forebay.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.forebay.fixture.TestClock;
import dev.forebay.metrics.Incidents.Incident;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IncidentsTest {
    private final TestClock clock = new TestClock();
    private final Incidents incidents = new Incidents(clock);

    @Test
    void repeatsAddUpUntilTheFaultHasBeenQuietForLong() {
        note("cause", "name");
        clock.advance(Incidents.QUIET_MILLIS);
        note("cause", "name");
        clock.advance(7);
        assertThat(incidents.all())
                .extracting(Incident::count, Incident::firstMillisAgo, Incident::lastMillisAgo)
                .containsExactly(tuple(2L, Incidents.QUIET_MILLIS + 7, 7L));

        clock.advance(Incidents.QUIET_MILLIS);
        note("cause", "name");
        assertThat(incidents.all())
                .extracting(Incident::count, Incident::firstMillisAgo)
                .containsExactly(tuple(1L, 0L));
    }

    @Test
    void madeUpNamesAreBoundedAndCountedAndCrowdOutNoOtherCause() {
        IntStream.range(0, 10_000).forEach(n -> note("unknown", "x".repeat(n % 150) + n));
        note("signature", "github");

        assertThat(incidents.all()).hasSize(Incidents.MOST_NAMES + 2);
        assertThat(incidents.all().stream().mapToLong(Incident::count).sum()).isEqualTo(10_001);
        assertThat(names()).contains("github", "");

        clock.advance(Incidents.QUIET_MILLIS + 1);
        note("unknown", "gihtub");
        assertThat(names()).contains("gihtub");
    }

    private void note(String cause, String name) {
        incidents.note(Incidents.Kind.REQUESTS_REFUSED, cause, new Subject(Subject.Type.SOURCE, name), "", 1);
    }

    private List<String> names() {
        return incidents.all().stream()
                .map(incident -> incident.subject().name())
                .toList();
    }
}
