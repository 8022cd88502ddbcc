package dev.forebay.http.ingest;

import dev.forebay.config.ServerConfig;
import dev.forebay.config.TopicConfig;
import dev.forebay.http.server.BodyHandling;
import dev.forebay.job.Cost;
import dev.forebay.job.JobOptions;
import dev.forebay.routing.Fanout;
import dev.forebay.routing.Routes;
import dev.forebay.webhook.Source;

/** The most that a body can cost at each endpoint. A request gives back what it turns out not to need. */
final class Estimates {
    /** As in {@code {"data":0},}. */
    private static final int SHORTEST_EVENT = 11;

    /** What the envelope of a webhook usually adds. */
    private static final int ENVELOPE = 1024;

    /** A parsed body can be this many times its text, up to the limit on its tokens. */
    private static final int TREE_PER_BYTE = 20;

    private static final long LARGEST_TREE = 32 << 20;

    private Estimates() {}

    static Cost ofJobs(long length, boolean isObject) {
        return Cost.of(isObject ? 1 : events(length, EntryParser.MAX_ENTRIES), length, length);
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
        long tree = parses ? Math.min(LARGEST_TREE, TREE_PER_BYTE * data) : 0;
        long shaped = Math.min(server.roomForJobs(), routes.shaping() * data);
        long jobs = Math.min(Fanout.MAX_JOBS, events * routes.count());
        return Cost.of(jobs, data + tree + shaped, data * routes.count());
    }

    private static long events(long length, int most) {
        return Math.max(1, Math.min(most, length / SHORTEST_EVENT));
    }
}
