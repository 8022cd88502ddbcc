package dev.forebay.config.store;

import dev.forebay.config.yaml.Setting;
import dev.forebay.config.yaml.Units;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The outbox on the gateway's own disk.
 *
 * @param drainTimeout how long a gateway that stops goes on emptying it
 * @param waitForPostgres how long rows that are behind a backlog in Postgres stay out of a Redis that could take them
 */
public record DiskConfig(Path path, long maxSize, Duration timeout, Duration drainTimeout, Duration waitForPostgres) {
    private static final Duration FOREVER = Duration.ofDays(36_500);

    public boolean waitsForever() {
        return waitForPostgres.equals(FOREVER);
    }

    public static DiskConfig read(Setting at) {
        long maxSize = at.get("maxSize").size(10 * 1024 * Units.MB, Long.MAX_VALUE);
        if (maxSize < Units.MB) {
            at.get("maxSize").reject("must be at least 1MB");
        }
        Setting wait = at.get("waitForPostgres");
        wait.requireAmountOr("forever", "a duration such as 30s");
        return new DiskConfig(
                at.get("path").requiredPath(),
                maxSize,
                at.get("timeout").duration(Duration.ofMillis(1500), Duration.ofMillis(10), Duration.ofSeconds(10)),
                at.get("drainTimeout").duration(Duration.ofSeconds(15), Duration.ZERO, Duration.ofHours(1)),
                wait.is("forever") ? FOREVER : wait.duration(Duration.ofSeconds(30), Duration.ZERO, FOREVER));
    }
}
