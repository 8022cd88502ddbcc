package dev.forebay.config;

import dev.forebay.config.yaml.Glob;
import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import dev.forebay.queue.Queues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A producer.
 *
 * @param produce names or patterns of the queues that it may add to
 * @param publish those of the topics that it may publish to
 * @param consume those of the streams that it may consume
 * @param manage those of the queues whose jobs it may look up and change
 */
public record ClientConfig(
        String name,
        List<Secret> tokens,
        List<String> produce,
        List<String> publish,
        List<String> consume,
        List<String> manage) {
    static List<ClientConfig> readAll(Setting at, Queues queues, Set<String> topics) {
        Predicate<String> isQueue = name -> queues.find(name) != null;
        List<ClientConfig> clients = new ArrayList<>();
        Map<Secret, String> owners = new HashMap<>();
        at.entries().forEach((name, entry) -> {
            List<Secret> tokens = entry.get("tokens").secrets();
            for (Secret token : tokens) {
                String owner = owners.putIfAbsent(token, name);
                if (owner != null && !owner.equals(name) && !token.value().isEmpty()) {
                    entry.get("tokens").reject("shares a token with the client " + owner);
                }
            }
            clients.add(new ClientConfig(
                    name,
                    tokens,
                    readRight(entry.get("produce"), isQueue, "queue"),
                    readRight(entry.get("publish"), topics::contains, "topic"),
                    readRight(entry.get("consume"), isQueue, "queue"),
                    readRight(entry.get("manage"), isQueue, "queue")));
        });
        return List.copyOf(clients);
    }

    private static List<String> readRight(Setting at, Predicate<String> exists, String kind) {
        List<String> right = new ArrayList<>();
        for (Setting item : at.items()) {
            String pattern = item.requiredText();
            if (!pattern.contains("*") && !exists.test(pattern)) {
                item.reject("names no " + kind + " under `" + kind + "s`");
            }
            right.add(pattern);
        }
        return List.copyOf(right);
    }

    public boolean mayProduce(String queue) {
        return produce.stream().anyMatch(pattern -> Glob.matches(pattern, queue));
    }

    public boolean mayPublish(String topic) {
        return publish.stream().anyMatch(pattern -> Glob.matches(pattern, topic));
    }

    public boolean mayConsume(String queue) {
        return consume.stream().anyMatch(pattern -> Glob.matches(pattern, queue));
    }

    public boolean mayManage(String queue) {
        return manage.stream().anyMatch(pattern -> Glob.matches(pattern, queue));
    }
}
