package dev.forebay.admin.status;

import dev.forebay.admin.status.Finding.Kind;
import dev.forebay.base.Words;
import dev.forebay.job.ConsumerGroup;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** What is wrong with the streams' consumer groups. */
final class ConsumerFindings {
    /** As in the alerts ForebayConsumerGroupBehind and ForebayEventsUnacknowledged. */
    private static final long PATIENCE_MILLIS = 300_000;

    private record GroupOf(String queue, ConsumerGroup group) {}

    private ConsumerFindings() {}

    static Stream<Finding> of(Snapshot now) {
        return Stream.of(lagging(now), unacknowledged(now), deadLetters(now)).flatMap(Optional::stream);
    }

    private static Optional<Finding> lagging(Snapshot now) {
        return groupsThat(now, group -> group.lagMillis() > PATIENCE_MILLIS).map(groups -> {
            long lag = groups.stream().mapToLong(found -> found.group().lag()).sum();
            boolean isExact = groups.stream().allMatch(found -> found.group().isLagExact());
            return Kind.warning("consumers_behind", "Consumers are behind")
                    .ofQueues(
                            streamsOf(groups),
                            lag,
                            "Events have waited up to " + longest(groups, ConsumerGroup::lagMillis) + " for "
                                    + groupNames(groups) + ", with " + (isExact ? "" : "at least ") + Words.number(lag)
                                    + " unread.",
                            "Start or add consumers, or delete a consumer group that nobody uses.");
        });
    }

    private static Optional<Finding> unacknowledged(Snapshot now) {
        return groupsThat(now, group -> group.unacknowledgedMillis() > PATIENCE_MILLIS)
                .map(groups -> {
                    long events = groups.stream()
                            .mapToLong(found -> found.group().leased())
                            .sum();
                    return Kind.warning("unacknowledged", "Events are not acknowledged")
                            .ofQueues(
                                    streamsOf(groups),
                                    events,
                                    "The consumers " + groupNames(groups) + " read " + Words.count(events, "event")
                                            + " without acknowledging, the first "
                                            + longest(groups, ConsumerGroup::unacknowledgedMillis) + " ago.",
                                    "Have the consumer call XACK, and XAUTOCLAIM for the events of one that has died.");
                });
    }

    private static Optional<Finding> deadLetters(Snapshot now) {
        return groupsThat(now, group -> group.deadLetters() > 0).map(groups -> {
            long letters = groups.stream()
                    .mapToLong(found -> found.group().deadLetters())
                    .sum();
            return Kind.warning("dead_letters", "There are dead letters")
                    .ofQueues(
                            streamsOf(groups),
                            letters,
                            "The consumers " + groupNames(groups) + " gave up on " + Words.count(letters, "event")
                                    + ".",
                            "Mend the consumer, then retry or discard its dead letters.");
        });
    }

    private static Optional<List<GroupOf>> groupsThat(Snapshot now, Predicate<ConsumerGroup> qualify) {
        List<GroupOf> found = now.queues().stream()
                .flatMap(queue -> Stream.ofNullable(queue.consumerGroups())
                        .flatMap(List::stream)
                        .filter(qualify)
                        .map(group -> new GroupOf(queue.name(), group)))
                .toList();
        return found.isEmpty() ? Optional.empty() : Optional.of(found);
    }

    private static List<String> streamsOf(List<GroupOf> groups) {
        return groups.stream().map(GroupOf::queue).toList();
    }

    private static String groupNames(List<GroupOf> groups) {
        return Words.names(groups.stream()
                .map(found -> found.group().name() + " of " + found.queue())
                .toList());
    }

    private static String longest(List<GroupOf> groups, ToLongFunction<ConsumerGroup> millis) {
        return Words.duration(
                groups.stream().map(GroupOf::group).mapToLong(millis).max().orElse(0));
    }
}
