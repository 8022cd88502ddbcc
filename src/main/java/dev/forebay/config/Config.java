package dev.forebay.config;

import static java.util.Collections.unmodifiableMap;

import dev.forebay.config.store.PostgresConfig;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.config.yaml.Setting;
import dev.forebay.queue.Queues;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A whole configuration file. */
public record Config(
        ServerConfig server,
        AdminConfig admin,
        RedisConfig redis,
        PostgresConfig postgres,
        Queues queues,
        Map<String, SourceConfig> sources,
        Map<String, TopicConfig> topics,
        List<ClientConfig> clients) {
    static Config read(Setting root) {
        ServerConfig server = ServerConfig.read(root.get("server"));
        AdminConfig admin = AdminConfig.read(root.get("admin"), server);
        RedisConfig redis = RedisConfig.read(root.get("redis"));
        PostgresConfig postgres = PostgresConfig.read(root.get("postgres"));
        Queues queues = Queues.read(root.get("queues"), redis, QueueTypes.ALL);
        Map<String, SourceConfig> sources = new LinkedHashMap<>();
        root.get("sources")
                .entries()
                .forEach((name, at) -> sources.put(name, SourceConfig.read(name, at, server, queues)));
        Map<String, TopicConfig> topics = new LinkedHashMap<>();
        root.get("topics").entries().forEach((name, at) -> topics.put(name, TopicConfig.read(name, at, queues)));
        List<ClientConfig> clients = ClientConfig.readAll(root.get("clients"), queues, topics.keySet());
        return new Config(
                server, admin, redis, postgres, queues, unmodifiableMap(sources), unmodifiableMap(topics), clients);
    }
}
