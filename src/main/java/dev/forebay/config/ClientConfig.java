package dev.forebay.config;

import dev.forebay.base.Labelled;
import dev.forebay.config.yaml.Glob;
import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.Queues;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A producer or a consumer.
 *
 * @param rights for each, the names or patterns of the queues or topics that it covers
 */
public record ClientConfig(String name, List<Secret> tokens, Map<Right, List<String>> rights) {
    /** Only {@code PUBLISH} is for topics. */
    public enum Right implements Labelled {
        PRODUCE,
        PUBLISH,
        CONSUME,
        MANAGE,
        /** Opening splits and mirrors, and working on the jobs of its own. */
        SPLIT,
        /** The GETs of both {@code CONSUME} and {@code MANAGE}. */
        READ
    }

    static List<ClientConfig> readAll(Setting at, Queues queues, Set<String> topics) {
        List<ClientConfig> clients = new ArrayList<>();
        Map<Secret, String> owners = new HashMap<>();
        List<String> labels = queues.entries().stream().map(QueueConfig::label).toList();
        at.entries().forEach((name, entry) -> {
            List<Secret> tokens = entry.get("tokens").secrets();
            for (Secret token : tokens) {
                String owner = owners.putIfAbsent(token, name);
                if (owner != null && !owner.equals(name) && !token.value().isEmpty()) {
                    entry.get("tokens").reject("shares a token with the client " + owner);
                }
            }
            Map<Right, List<String>> rights = new HashMap<>();
            for (Right right : Right.values()) {
                Setting covered = entry.get(right.label());
                rights.put(
                        right,
                        right == Right.PUBLISH
                                ? readNames(covered, topics::contains, topics, "topic")
                                : readNames(covered, queue -> queues.find(queue) != null, labels, "queue"));
            }
            clients.add(new ClientConfig(name, tokens, Map.copyOf(rights)));
        });
        return List.copyOf(clients);
    }

    private static List<String> readNames(
            Setting at, Predicate<String> exists, Collection<String> labels, String kind) {
        for (Setting item : at.names()) {
            String name = item.requiredText();
            if (!name.contains("*") && !exists.test(name)) {
                item.reject("names no " + kind + " under `" + kind + "s`");
            } else if (!name.equals("*") && labels.stream().noneMatch(label -> Glob.overlap(name, label))) {
                item.warn("matches no " + kind + "; * stands for any text, and all else for itself");
            }
        }
        return at.items().stream().map(Setting::requiredText).toList();
    }

    public boolean hasAnywhere(Right right) {
        return !rights.getOrDefault(right, List.of()).isEmpty();
    }

    public boolean may(Right right, String name) {
        return rights.getOrDefault(right, List.of()).stream().anyMatch(pattern -> Glob.matches(pattern, name));
    }
}
