package dev.forebay.config.store;

import dev.forebay.base.Labelled;
import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Redis: one server, a cluster, or a primary that Sentinels watch.
 *
 * @param user from before the URL's host or from its parameters, as is {@code password}
 * @param seeds the URL's own address, then any others that can say where the primaries are
 * @param sentinel set in that mode only
 * @param tls null for plain connections
 * @param asksToSkipVerification the URL does, in vain
 * @param spillAbove percent of the memory limit
 * @param resumeBelow percent of the memory limit
 * @param forgetAbove percent of the memory limit beyond which idempotency records must make room for jobs, or null
 *     if they never do
 * @param maxMemory the limit to assume if a server reports none, or 0
 */
public record RedisConfig(
        Mode mode,
        StoreUrl url,
        String user,
        Secret password,
        List<Address> seeds,
        @Nullable SentinelConfig sentinel,
        @Nullable TlsConfig tls,
        boolean asksToSkipVerification,
        int database,
        Duration timeout,
        int spillAbove,
        int resumeBelow,
        @Nullable Integer forgetAbove,
        long maxMemory) {
    public enum Mode implements Labelled {
        STANDALONE,
        CLUSTER,
        SENTINEL
    }

    /** The percentage of the memory limit beyond which Forebay writes no job at all. */
    public static final int HEADROOM_LIMIT = 95;

    private static final List<String> SCHEMES = List.of("redis", "valkey", "rediss", "valkeys");

    public static RedisConfig read(Setting at) {
        return read(at, Duration.ofMillis(500), 85, 75, 50);
    }

    /** A queue's own Redis takes over this one's timeout and watermarks, but nothing that describes a server. */
    public RedisConfig readOwn(Setting at) {
        if (!at.isPresent()) {
            return this;
        }
        at.get("url").require();
        return read(at, timeout, spillAbove, resumeBelow, forgetAbove);
    }

    private static RedisConfig read(
            Setting at,
            Duration timeout,
            int defaultSpillAbove,
            int defaultResumeBelow,
            @Nullable Integer defaultForgetAbove) {
        Mode mode = at.get("mode").choice(Mode.class, Mode.STANDALONE);
        int defaultPort = mode == Mode.SENTINEL ? 26_379 : 6379;
        StoreUrl url = StoreUrl.read(at.get("url"), "redis://localhost", SCHEMES, defaultPort);
        RedisParameters parameters = RedisParameters.read(at.get("url"), url);
        if (mode == Mode.CLUSTER && parameters.database() != 0) {
            at.get("url").reject("must use database 0 in a cluster");
        }
        List<Address> seeds = readSeeds(at.get("seeds"), mode, url, defaultPort);
        int spillAbove = at.get("spillAbove").percent(defaultSpillAbove, HEADROOM_LIMIT);
        int resumeBelow = at.get("resumeBelow").percent(defaultResumeBelow, HEADROOM_LIMIT);
        if (resumeBelow >= spillAbove) {
            at.get("resumeBelow")
                    .reject("must be below spillAbove, but " + resumeBelow + "% is not below " + spillAbove + "%");
        }
        return new RedisConfig(
                mode,
                url,
                parameters.user(),
                parameters.password(),
                seeds,
                readSentinel(at.get("sentinel"), mode),
                readTls(at, parameters.tls(), seeds),
                parameters.asksToSkipVerification(),
                parameters.database(),
                // With the Postgres timeout, this stays within Intervals.spillLimit.
                at.get("timeout").duration(timeout, Duration.ofMillis(10), Duration.ofSeconds(5)),
                spillAbove,
                resumeBelow,
                readForgetAbove(at.get("forgetAbove"), defaultForgetAbove, resumeBelow),
                at.get("maxMemory").size(0, Long.MAX_VALUE));
    }

    /** Records that keep a share of {@code resumeBelow} or more would keep jobs out for good. */
    private static @Nullable Integer readForgetAbove(Setting at, @Nullable Integer fallback, int resumeBelow) {
        if (!at.isPresent()) {
            return fallback == null ? null : Math.min(fallback, resumeBelow * 2 / 3);
        }
        if (at.is("never")) {
            return null;
        }
        at.requireAmountOr("never", "a percentage such as 50%");
        int share = at.percent(0, HEADROOM_LIMIT);
        if (share >= resumeBelow) {
            at.reject("must be never, or below resumeBelow, but " + share + "% is not below " + resumeBelow + "%");
        }
        return share;
    }

    private static List<Address> readSeeds(Setting at, Mode mode, StoreUrl url, int defaultPort) {
        if (mode == Mode.STANDALONE && at.isPresent()) {
            at.reject("needs mode: cluster or mode: sentinel");
        }
        return Stream.concat(
                        Stream.of(new Address(url.host(), url.port())),
                        at.names().stream().map(seed -> Address.read(seed, defaultPort)))
                .distinct()
                .toList();
    }

    private static @Nullable SentinelConfig readSentinel(Setting at, Mode mode) {
        if (mode != Mode.SENTINEL && at.isPresent()) {
            at.reject("needs mode: sentinel");
        }
        return mode == Mode.SENTINEL ? SentinelConfig.read(at) : null;
    }

    private static @Nullable TlsConfig readTls(Setting at, boolean isWanted, List<Address> seeds) {
        TlsConfig tls = TlsConfig.readWithServerName(at.get("tls"));
        if (!isWanted) {
            if (at.get("tls").isPresent()) {
                at.get("tls").reject("needs a url that starts with rediss://");
            }
            return null;
        }
        for (Address seed : seeds) {
            if (!seed.hasStandardName() && tls.serverName() == null) {
                at.get(seed.equals(seeds.get(0)) ? "url" : "seeds")
                        .reject("names the host " + seed.host()
                                + ", for which no certificate can be valid; use a name without '_',"
                                + " or set tls.serverName");
            }
        }
        return tls;
    }
}
