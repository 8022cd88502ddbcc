package dev.forebay.http.ingest;

import dev.forebay.base.Json;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.TopicConfig;
import dev.forebay.http.server.BodyHandling;
import dev.forebay.job.Cost;
import dev.forebay.job.Flow;
import dev.forebay.job.JobOptions;
import dev.forebay.routing.Fanout;
import dev.forebay.routing.Routes;
import dev.forebay.webhook.Source;

/** The most that a body can cost at each endpoint. A request gives back what it turns out not to need. */
final class Estimates {
    /** As in {@code {"data":0},}. */
    private static final int SHORTEST_EVENT = 11;

    /** As in {@code {"name":"","queueName":"a"},}. */
    private static final int SHORTEST_FLOW_JOB = 28;

    /** What the envelope of a webhook usually adds. */
    private static final int ENVELOPE = 1024;

    private Estimates() {}

    static Cost ofJobs(long length, boolean isObject) {
        return Cost.of(isObject ? 1 : events(length, EntryParser.MAX_ENTRIES), length, length);
    }

    /** A flow's data is copied into its root, and again for Redis. */
    static Cost ofFlow(long length, boolean isObject) {
        return Cost.of(Math.max(1, Math.min(Flow.MAX_JOBS, length / SHORTEST_FLOW_JOB)), 4 * length, length);
    }

    static BodyHandling.Estimate ofTopic(TopicConfig topic, Routes routes, ServerConfig server) {
        boolean parses = routes.hasExpressions() || topic.schema() != null;
        return (length, isObject) -> {
            long events = isObject ? 1 : events(length, EntryParser.MAX_ENTRIES);
            long given = Math.min(length, events * JobOptions.MAX_SIZE);
            long options = Math.min(Fanout.MAX_OPTION_BYTES, 2 * given * routes.optionSets());
            return routed(events, length, routes, parses, server).plus(options);
        };
    }

    static BodyHandling.Estimate ofSource(Source source, ServerConfig server) {
        boolean parses = source.hasExpressions() || source.readsBeforeVerifying();
        return (length, isObject) -> {
            long events = events(length, source.mostEvents());
            return routed(events, length + events * ENVELOPE, source.routes(), parses, server);
        };
    }

    private static Cost routed(long events, long data, Routes routes, boolean parses, ServerConfig server) {
        long tree = parses ? Json.sizeOfTree(data) : 0;
        long shaped = Math.min(server.roomForJobs(), routes.shaping() * data);
        long jobs = Math.min(Fanout.MAX_JOBS, events * routes.count());
        return Cost.of(jobs, data + tree + shaped, data * routes.count());
    }

    private static long events(long length, int most) {
        return Math.max(1, Math.min(most, length / SHORTEST_EVENT));
    }
}
