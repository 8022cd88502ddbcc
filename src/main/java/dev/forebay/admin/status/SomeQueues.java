package dev.forebay.admin.status;

import dev.forebay.base.Words;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The queues that a finding is about. As text, it names the first few. */
record SomeQueues(List<QueueStatus> all) {
    boolean isEmpty() {
        return all.isEmpty();
    }

    QueueStatus first() {
        return all.get(0);
    }

    List<String> names() {
        return all.stream().map(QueueStatus::name).toList();
    }

    long sum(ToLongFunction<QueueStatus> value) {
        return all.stream().mapToLong(value).sum();
    }

    long max(ToLongFunction<QueueStatus> value) {
        return all.stream().mapToLong(value).max().orElse(0);
    }

    /** Describes them, unless there are none. */
    Stream<Finding> ifAny(Function<SomeQueues, Finding> finding) {
        return isEmpty() ? Stream.empty() : Stream.of(finding.apply(this).about(this));
    }

    @Override
    public String toString() {
        return Words.names(names());
    }
}
