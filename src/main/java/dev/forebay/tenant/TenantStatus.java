package dev.forebay.tenant;

import dev.forebay.config.Config;
import dev.forebay.config.SecretsKey;
import dev.forebay.config.SourceConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a gateway has of the tenants. The admin API gives it under these names.
 *
 * @param loaded whether it has read them all since its start
 * @param fault why it cannot read their changes now
 * @param sources those that have tenants switched on, and those that have only left some behind
 * @param keys those of {@code secretsKey} in order, and then those that it lacks
 * @param unreadable the tenants of configured sources that are under keys which it lacks
 */
public record TenantStatus(
        boolean loaded, @Nullable String fault, List<OfSource> sources, List<OfKey> keys, long unreadable) {
    public record OfSource(String source, long tenants, boolean configured) {}

    public record OfKey(String id, long tenants, boolean configured) {}

    static TenantStatus of(Config config, Map<Directory.Share, Long> counts, boolean loaded, @Nullable String fault) {
        Keyring keyring = new Keyring(config.secretsKeys());
        Set<String> configured = config.sources().values().stream()
                .filter(SourceConfig::hasTenants)
                .map(SourceConfig::name)
                .collect(Collectors.toSet());
        Map<String, Long> bySource = new TreeMap<>();
        Map<Integer, Long> byKey = new LinkedHashMap<>();
        configured.forEach(source -> bySource.put(source, 0L));
        keyring.ids().forEach(id -> byKey.put(id, 0L));
        long unreadable = 0;
        for (Map.Entry<Directory.Share, Long> count : counts.entrySet()) {
            Directory.Share share = count.getKey();
            bySource.merge(share.source(), count.getValue(), Long::sum);
            byKey.merge(share.keyId(), count.getValue(), Long::sum);
            unreadable +=
                    configured.contains(share.source()) && keyring.find(share.keyId()) == null ? count.getValue() : 0;
        }
        return new TenantStatus(
                loaded,
                fault,
                bySource.entrySet().stream()
                        .map(source ->
                                new OfSource(source.getKey(), source.getValue(), configured.contains(source.getKey())))
                        .toList(),
                byKey.entrySet().stream()
                        .map(key -> new OfKey(
                                SecretsKey.label(key.getKey()), key.getValue(), keyring.find(key.getKey()) != null))
                        .toList(),
                unreadable);
    }
}
