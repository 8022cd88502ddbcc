package dev.forebay.queue;

import dev.forebay.base.Labelled;
import dev.forebay.config.store.HashTag;
import dev.forebay.config.yaml.Setting;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Where RedisQ's workers look for their jobs.
 *
 * @param prioritiesType of the key that lists the priorities in use, for as long as that does not exist
 * @param streamMaxLen the length to which workers trim the stream, dropping jobs that have not run
 */
public record RedisqConfig(
        String jobKey,
        String streamKey,
        String delayKey,
        String deadLetterKey,
        Layout layout,
        KeyType prioritiesType,
        int streamMaxLen) {
    public enum Layout implements Labelled {
        PLAIN,
        PRIORITY
    }

    public enum KeyType implements Labelled {
        ZSET,
        SET
    }

    static RedisqConfig read(Setting queue) {
        Setting keys = queue.get("keys");
        String base = queue.get("name").text("redisq");
        return new RedisqConfig(
                keys.get("job").text(base + ":job"),
                keys.get("stream").text(base + ":stream"),
                keys.get("delay").text(base + ":delay"),
                keys.get("dlq").text(base + ":dlq"),
                queue.get("layout").choice(Layout.class, Layout.PLAIN),
                queue.get("prioritiesType").choice(KeyType.class, KeyType.ZSET),
                (int) queue.get("streamMaxLen").number(10_000, 2, 200_000_000));
    }

    /** The other half is for the jobs that workers move into the stream themselves. */
    int defaultMaxWaiting() {
        return streamMaxLen / 2;
    }

    /** Ready, active and delayed jobs together. A window beyond the stream's length says that workers trim later. */
    public int capacity(int maxWaiting) {
        return maxWaiting < streamMaxLen ? streamMaxLen : 2 * maxWaiting;
    }

    boolean sharesOneHashTag() {
        return Stream.of(jobKey, delayKey, deadLetterKey)
                .allMatch(key -> Objects.equals(HashTag.of(key), HashTag.of(streamKey)));
    }
}
