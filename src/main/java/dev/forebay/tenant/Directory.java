package dev.forebay.tenant;

import dev.forebay.tenant.store.ChangeLog;
import dev.forebay.tenant.store.Sealed;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A gateway's copy of the table of tenants. One thread changes it, and any may read it. */
final class Directory implements ChangeLog.Reader {
    /** The tenants of one source under one key. */
    record Share(String source, int keyId) {}

    private final Map<String, Map<String, byte[]>> bySource = new ConcurrentHashMap<>();
    private final Map<Share, Long> counts = new ConcurrentHashMap<>();
    private final Map<String, Set<String>> unconfirmed = new HashMap<>();

    @Nullable
    Sealed find(String source, String name) {
        byte[] secrets = bySource.getOrDefault(source, Map.of()).get(name);
        return secrets == null ? null : new Sealed(source, name, secrets);
    }

    Map<Share, Long> counts() {
        return Map.copyOf(counts);
    }

    void clear() {
        bySource.clear();
        counts.clear();
        unconfirmed.clear();
    }

    /** The tenants that it has go on being served meanwhile. */
    @Override
    public void beginAnew() {
        bySource.forEach((source, tenants) -> unconfirmed.put(source, new HashSet<>(tenants.keySet())));
    }

    @Override
    public void take(String source, String name, byte @Nullable [] secrets) {
        Set<String> left = unconfirmed.get(source);
        if (left != null) {
            left.remove(name);
        }
        Map<String, byte[]> tenants = bySource.computeIfAbsent(source, first -> new ConcurrentHashMap<>());
        if (!Arrays.equals(secrets, tenants.get(name))) {
            byte[] former = secrets == null ? tenants.remove(name) : tenants.put(name, secrets);
            count(source, secrets, 1);
            count(source, former, -1);
        }
    }

    @Override
    public void endAnew() {
        Map<String, Set<String>> gone = Map.copyOf(unconfirmed);
        unconfirmed.clear();
        gone.forEach((source, names) -> names.forEach(name -> take(source, name, null)));
    }

    private void count(String source, byte @Nullable [] secrets, long step) {
        if (secrets != null) {
            counts.merge(
                    new Share(source, Keyring.keyIdOf(secrets)),
                    step,
                    (was, more) -> was + more == 0 ? null : was + more);
        }
    }
}
