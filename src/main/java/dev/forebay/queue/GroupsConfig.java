package dev.forebay.queue;

import dev.forebay.base.Labelled;
import dev.forebay.config.yaml.Rate;
import dev.forebay.config.yaml.Setting;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The limits of a queue's groups. An override has those of all groups, as far as it sets none of its own. */
public record GroupsConfig(Limits all, Map<String, Limits> overrides) {
    /** Checking a group's slots keeps Redis busy for a few microseconds each. */
    public static final int MAX_CONCURRENCY = 10_000;

    /** What a group with a concurrency does once one of its jobs has failed for good. */
    public enum OnFailure implements Labelled {
        CONTINUE,
        HOLD
    }

    /** {@code concurrency} is the most unfinished jobs in Redis. */
    public record Limits(@Nullable Rate rate, @Nullable Integer concurrency, OnFailure onFailure) {
        public boolean holdsOnFailure() {
            return onFailure == OnFailure.HOLD;
        }
    }

    static @Nullable GroupsConfig read(Setting at) {
        if (!at.isPresent()) {
            return null;
        }
        Limits all = readLimits(at, new Limits(null, null, OnFailure.CONTINUE));
        Map<String, Limits> overrides = new HashMap<>();
        at.get("overrides").entries().forEach((group, override) -> {
            if (Stream.of("rateLimit", "concurrency", "onFailure")
                    .map(override::get)
                    .noneMatch(Setting::isPresent)) {
                override.get("rateLimit").reject("is required unless concurrency or onFailure is set");
            }
            overrides.put(group, readLimits(override, all));
        });
        GroupsConfig groups = new GroupsConfig(all, Map.copyOf(overrides));
        if (groups.each().anyMatch(Limits::holdsOnFailure)
                && groups.each().noneMatch(limits -> limits.holdsOnFailure() && limits.concurrency() != null)) {
            at.warn(
                    "has onFailure: hold, which applies only to groups with a concurrency; set one here or through the API");
        }
        return groups;
    }

    private static Limits readLimits(Setting at, Limits inherited) {
        Setting concurrency = at.get("concurrency");
        return new Limits(
                at.get("rateLimit").isPresent() ? Rate.read(at.get("rateLimit")) : inherited.rate(),
                concurrency.isPresent()
                        ? Integer.valueOf((int) concurrency.number(1, 1, MAX_CONCURRENCY))
                        : inherited.concurrency(),
                at.get("onFailure").choice(OnFailure.class, inherited.onFailure()));
    }

    public Limits of(String group) {
        return overrides.getOrDefault(group, all);
    }

    /** Null unless the group has a rate limit or a concurrency, which only the shared outbox can keep in order. */
    public @Nullable Limits limitOf(String group) {
        Limits limits = of(group);
        return limits.rate() == null && limits.concurrency() == null ? null : limits;
    }

    public Stream<Limits> each() {
        return Stream.concat(Stream.of(all), overrides.values().stream());
    }
}
