package dev.forebay.config;

import dev.forebay.config.sender.EventConfig;
import dev.forebay.config.sender.Method;
import dev.forebay.config.sender.Scheme;
import dev.forebay.config.sender.Shape;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.queue.Feature;
import dev.forebay.queue.QueueConfig;
import java.util.ArrayList;
import java.util.List;

/** Settings that are valid, but risky or hardly what was meant. */
public final class ConfigWarnings {
    private ConfigWarnings() {}

    public static List<String> of(Config config) {
        List<String> warnings = new ArrayList<>(config.warnings());
        for (QueueConfig queue : config.queues().entries()) {
            String at = "queues." + queue.label() + ": ";
            queue.driver().warnings(queue).forEach(warning -> warnings.add(at + warning));
            if (queue.release().aging() != null && queue.defaults().priority() == 0) {
                warnings.add(at + "aging stops at priority 1, and jobs without a priority run before"
                        + " even that, so they can starve the rest; set defaults.priority");
            }

            if (queue.redis().mode() != RedisConfig.Mode.STANDALONE
                    && (queue.waitFor() == null || queue.waitFor().replicas() == 0)) {
                warnings.add(at + "a failover loses the acknowledged jobs that no replica has yet; set wait.replicas");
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
            String at = "sources." + source.name() + ": ";
            if (source.authMethods().isEmpty()) {
                warnings.add(at + "provider none takes a job from anyone who can reach the port");
            }
            if (!source.hasTenants()
                    && source.authMethods().stream()
                            .anyMatch(auth ->
                                    auth.secrets().isEmpty() && !auth.scheme().fetchesKeys())) {
                warnings.add(at + "it has no secrets yet, so it refuses every event");
            }
            if (source.methods().contains(Method.GET.label())
                    && source.schemes().anyMatch(Scheme::isSignature)
                    && !source.signsUrl()) {
                warnings.add(at + "a GET has its fields in the URL, which this sender does not sign");
            }
            EventConfig.Attribute type = source.events().type();
            if ((type.isOff()
                            || (type.expression() == null && !source.provider().states(Shape::type)))
                    && source.routes().stream()
                            .anyMatch(route -> !route.filter().events().isEmpty())) {
                warnings.add(at + "its events have no type, so a route with `events` takes none; set eventType");
            }
            if (source.signsUrl() && config.server().publicUrl() == null) {
                warnings.add(at + "its sender signs the URL, so behind a proxy set server.publicUrl");
            }
            if (source.routes().stream().noneMatch(route -> route.queue().has(Feature.DURABLE))) {
                warnings.add(at + "all its routes are pubsub, so an event that no subscriber hears is lost");
            }
            for (ClientConfig client : config.clients()) {
                if (!source.provider().secretFields().isEmpty()
                        && source.routes().stream()
                                .anyMatch(route -> client.may(
                                        ClientConfig.Right.SPLIT, route.queue().name()))) {
                    warnings.add(at + "its sender puts a credential into the body, which the client " + client.name()
                            + " can read by a split");
                }
            }
            for (RouteConfig route : source.routes()) {
                if (route.queue().config().outbox() == QueueConfig.OutboxMode.NEVER) {
                    warnings.add(at + "the queue " + route.queue().name() + " has outbox: never."
                            + " While Redis is down its sender gets 503, and will retry late or not at all");
                }
            }
        }
        config.sources().forEach((name, source) -> warnings.addAll(ofRedaction("sources." + name, source.recording())));
        config.topics().forEach((name, topic) -> warnings.addAll(ofRedaction("topics." + name, topic.recording())));
        return warnings;
    }

    private static List<String> ofRedaction(String at, Recording recording) {
        return recording.keep() == null && recording.redactIsGiven()
                ? List.of(
                        at
                                + ": redact applies to history alone, which is off here; a route's data keeps fields out of jobs")
                : List.of();
    }
}
