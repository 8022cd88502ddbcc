package dev.forebay.config;

import dev.forebay.queue.Feature;
import dev.forebay.queue.QueueType;
import dev.forebay.redis.bullmq.BullMqDriver;
import dev.forebay.redis.pubsub.PubSubDriver;
import dev.forebay.redis.redisq.RedisqDriver;
import dev.forebay.redis.stream.StreamDriver;
import java.util.List;
import java.util.stream.Collectors;

/** The one place that names the types of queue. */
public final class QueueTypes {
    /** The first is the default. */
    static final List<QueueType> ALL =
            List.of(BullMqDriver.TYPE, StreamDriver.TYPE, RedisqDriver.TYPE, PubSubDriver.TYPE);

    private QueueTypes() {}

    /** For a message, such as "a queue of type bullmq or redisq". */
    public static String describe(Feature feature) {
        return ALL.stream()
                .filter(type -> type.has(feature))
                .map(QueueType::label)
                .collect(Collectors.joining(" or ", "a queue of type ", ""));
    }
}
