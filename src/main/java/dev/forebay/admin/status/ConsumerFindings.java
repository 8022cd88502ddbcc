package dev.forebay.admin.status;

import dev.forebay.base.Words;
import dev.forebay.job.ConsumerGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** What is wrong with the streams' consumer groups. */
record ConsumerFindings(Snapshot now) {
    /** As in the alerts ForebayConsumerGroupBehind and ForebayEventsUnacknowledged. */
    private static final long PATIENCE_MILLIS = 300_000;

    /** The groups that a finding is about, and the text that names them. */
    private record Groups(List<ConsumerGroup> all, String named) {
        long sum(ToLongFunction<ConsumerGroup> value) {
            return all.stream().mapToLong(value).sum();
        }

        String longest(ToLongFunction<ConsumerGroup> millis) {
            return Words.duration(all.stream().mapToLong(millis).max().orElse(0));
        }
    }

    Stream<Finding> all() {
        return Stream.of(
                        ifAny(group -> group.lagMillis() > PATIENCE_MILLIS, ConsumerFindings::lagging),
                        ifAny(
                                group -> group.unacknowledgedMillis() > PATIENCE_MILLIS,
                                ConsumerFindings::unacknowledged),
                        ifAny(group -> group.deadLetters() > 0, ConsumerFindings::deadLetters))
                .flatMap(some -> some);
    }

    private Stream<Finding> ifAny(Predicate<ConsumerGroup> qualify, Function<Groups, Finding> finding) {
        SomeQueues streams = now.queuesThat(queue -> groupsOf(queue).anyMatch(qualify));
        List<ConsumerGroup> groups = new ArrayList<>();
        List<String> names = new ArrayList<>();
        for (QueueStatus stream : streams.all()) {
            groupsOf(stream).filter(qualify).forEach(group -> {
                groups.add(group);
                names.add(group.name() + " of " + stream.name());
            });
        }
        return streams.ifAny(any -> finding.apply(new Groups(groups, Words.names(names))));
    }

    private static Stream<ConsumerGroup> groupsOf(QueueStatus queue) {
        return Stream.ofNullable(queue.consumerGroups()).flatMap(List::stream);
    }

    private static Finding lagging(Groups groups) {
        long lag = groups.sum(ConsumerGroup::lag);
        String wait = groups.longest(ConsumerGroup::lagMillis);
        String unread =
                (groups.all().stream().allMatch(ConsumerGroup::isLagExact) ? "" : "at least ") + Words.number(lag);
        return Finding.warning("consumers_behind", "Consumers are behind")
                .counting(lag)
                .because(
                        "Events have waited up to " + wait + " for " + groups.named() + ", with " + unread + " unread.")
                .remedy("Start or add consumers, or delete a consumer group that nobody uses.");
    }

    private static Finding unacknowledged(Groups groups) {
        long events = groups.sum(ConsumerGroup::leased);
        String first = groups.longest(ConsumerGroup::unacknowledgedMillis);
        return Finding.warning("unacknowledged", "Events are not acknowledged")
                .counting(events)
                .because("The consumers " + groups.named() + " read " + Words.count(events, "event")
                        + " without acknowledging, the first " + first + " ago.")
                .remedy("Have the consumer call XACK, and XAUTOCLAIM for the events of one that has died.");
    }

    private static Finding deadLetters(Groups groups) {
        long letters = groups.sum(ConsumerGroup::deadLetters);
        return Finding.warning("dead_letters", "There are dead letters")
                .counting(letters)
                .because("The consumers " + groups.named() + " gave up on " + Words.count(letters, "event") + ".")
                .remedy("Mend the consumer, then retry or discard its dead letters.");
    }
}
