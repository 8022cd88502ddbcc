package dev.forebay.admin.status;

import dev.forebay.base.Words;
import dev.forebay.metrics.Incidents.Incident;
import dev.forebay.metrics.Subject;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns incidents, of which there can be many, into a few findings. */
final class IncidentSummary {
    /** Of each cause. The rest share one finding. */
    private static final int MOST_NAMED = 5;

    private IncidentSummary() {}

    /** Keeps the subjects with the highest counts of each cause, and sums up the others. */
    static Stream<Incident> largest(Stream<Incident> incidents) {
        Map<String, List<Incident>> byCause = incidents
                .sorted(Comparator.comparingLong(Incident::count).reversed())
                .collect(Collectors.groupingBy(
                        incident -> incident.cause() + " " + incident.subject().type(),
                        TreeMap::new,
                        Collectors.toList()));
        return byCause.values().stream().flatMap(all -> {
            List<Incident> named = all.stream()
                    .filter(incident -> !incident.subject().name().isEmpty())
                    .limit(MOST_NAMED)
                    .toList();
            Optional<Incident> others =
                    all.stream().filter(incident -> !named.contains(incident)).reduce(IncidentSummary::sum);
            return Stream.concat(named.stream(), others.stream());
        });
    }

    private static Incident sum(Incident one, Incident other) {
        return new Incident(
                one.kind(),
                one.cause(),
                new Subject(one.subject().type(), ""),
                one.detail(),
                one.count() + other.count(),
                Math.max(one.firstMillisAgo(), other.firstMillisAgo()),
                Math.min(one.lastMillisAgo(), other.lastMillisAgo()));
    }

    /** Gives the finding its subject and count, and a cause such as "2 jobs for the queue mail got 503, 1s ago. Why." */
    static Finding tell(Finding finding, Incident incident, String noun, String fate, String why) {
        return tell(finding, incident, noun, fate).because(whatOf(incident, noun, fate) + " " + why + ".");
    }

    /** The same, without saying why. */
    static Finding tell(Finding finding, Incident incident, String noun, String fate) {
        return finding.about(incident.subject()).counting(incident.count()).because(whatOf(incident, noun, fate));
    }

    private static String whatOf(Incident incident, String noun, String fate) {
        return Words.count(incident.count(), noun) + target(incident.subject()) + " " + fate + when(incident) + ".";
    }

    static boolean isOngoing(Incident incident) {
        return incident.lastMillisAgo() < Snapshot.ONGOING_MILLIS;
    }

    private static String target(Subject subject) {
        if (subject.type() == Subject.Type.GATEWAY) {
            return "";
        }
        String type = subject.type().label();
        return subject.name().isEmpty() ? " for other " + type + "s" : " for the " + type + " " + subject.name();
    }

    private static String when(Incident incident) {
        String last = Words.duration(incident.lastMillisAgo()) + " ago";
        return incident.count() == 1
                ? ", " + last
                : " in the last " + Words.duration(incident.firstMillisAgo() + 999) + ", the latest " + last;
    }
}
