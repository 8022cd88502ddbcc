package dev.forebay.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.RedisqConfig;
import java.util.ArrayList;
import java.util.List;

/** Settings that are valid, but risky. */
public final class ConfigWarnings {
    private ConfigWarnings() {}

    public static List<String> of(Config config) {
        List<String> warnings = new ArrayList<>();
        for (QueueConfig queue : config.queues().entries()) {
            JsonNode retention = queue.defaults().toTree().path("removeOnComplete");
            if (queue.type() == QueueConfig.Type.BULLMQ
                    && (retention.isMissingNode() || retention.equals(JsonNodeFactory.instance.booleanNode(false)))) {
                warnings.add(
                        "queues." + queue.label() + ": no job retention. Unless workers or producers set"
                                + " removeOnComplete, finished jobs stay in Redis until it is full; set defaults.removeOnComplete");
            }
            if (queue.release().aging() != null && queue.defaults().priority() == 0) {
                warnings.add("queues." + queue.label()
                        + ": aging stops at priority 1, and jobs without a priority run before"
                        + " even that, so they can starve the rest; set defaults.priority");
            }
            if (queue.type() == QueueConfig.Type.REDISQ) {
                addForRedisq(queue, warnings);
            }
            if (queue.redis().mode() != RedisConfig.Mode.STANDALONE
                    && (queue.waitFor() == null || queue.waitFor().replicas() == 0)) {
                warnings.add("queues." + queue.label()
                        + ": a failover loses the acknowledged jobs that no replica has yet; set wait.replicas");
            }
        }
        config.queues().entries().stream()
                .map(QueueConfig::redis)
                .distinct()
                .filter(RedisConfig::asksToSkipVerification)
                .forEach(redis -> warnings.add("Redis " + redis.seeds().get(0)
                        + ": its URL asks to skip the check of the certificate, which is made all the same."
                        + " If it fails, set tls.ca or tls.serverName"));
        for (SourceConfig source : config.sources().values()) {
            if (source.proofs().isEmpty()) {
                warnings.add(
                        "sources." + source.name() + ": provider none takes a job from anyone who can reach the port");
            }
            if (source.signsUrl() && config.server().publicUrl() == null) {
                warnings.add("sources." + source.name()
                        + ": its sender signs the URL, so behind a proxy set server.publicUrl");
            }
            if (source.routes().stream()
                    .allMatch(route -> route.queue().config().type() == QueueConfig.Type.PUBSUB)) {
                warnings.add("sources." + source.name()
                        + ": all its routes are pubsub, so an event that no subscriber hears is lost");
            }
            for (RouteConfig route : source.routes()) {
                if (route.queue().config().outbox() == QueueConfig.OutboxMode.NEVER) {
                    warnings.add("sources." + source.name() + ": the queue "
                            + route.queue().name() + " has outbox: never."
                            + " While Redis is down its sender gets 503, and will retry late or not at all");
                }
            }
        }
        return warnings;
    }

    private static void addForRedisq(QueueConfig queue, List<String> warnings) {
        RedisqConfig redisq = queue.redisq();
        if (queue.window() >= redisq.streamMaxLen() * 0.9) {
            warnings.add("queues." + queue.label() + ": maxWaiting is near or over streamMaxLen, "
                    + redisq.streamMaxLen() + ", beyond which RedisQ's workers drop jobs that have not run."
                    + " Lower it, or raise streamMaxLen both here and in the workers");
        }
        if (redisq.layout() == RedisqConfig.Layout.PRIORITY) {
            warnings.add("queues." + queue.label() + ": layout: priority is unverified, as it rests on RedisQ's README"
                    + " alone. Check that your workers run a job before you rely on it");
        }
    }
}
