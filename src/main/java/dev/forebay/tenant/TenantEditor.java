package dev.forebay.tenant;

import dev.forebay.config.SecretsKey;
import dev.forebay.config.yaml.Secret;
import dev.forebay.tenant.store.Sealed;
import dev.forebay.tenant.store.TenantStore;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changes tenants, from one event loop. A change is in force on this gateway by the time that its future succeeds. */
public record TenantEditor(Vertx vertx, TenantStore store, Tenants tenants) {
    public static final long PATIENCE_MILLIS = 10_000;
    private static final int REENCRYPTED_AT_ONCE = 1000;

    /**
     * One step of moving all tenants to the first key.
     *
     * @param unreadable the tenants that no key here decrypts
     * @param next where to go on, or null at the end
     */
    public record Reencrypted(
            SecretsKey key,
            long changed,
            long unreadable,
            @Nullable Sealed next) {}

    /** It encrypts under the first key that every running gateway has, so that lists may differ while a key rotates. */
    public Future<List<TenantStore.Stored>> put(String source, Map<String, List<Secret>> secretsByName) {
        Keyring keyring = tenants.keyring();
        return store.sharedAmong(keyring.ids())
                .map(shared -> keyring.keys().stream()
                        .filter(key -> shared.contains(key.id()))
                        .findFirst()
                        .orElse(keyring.keys().get(0)))
                .compose(key -> vertx.executeBlocking(
                        () -> secretsByName.entrySet().stream()
                                .map(tenant -> Keyring.seal(key, source, tenant.getKey(), tenant.getValue()))
                                .toList(),
                        false))
                .compose(rows -> store.put(source, rows))
                .compose(this::onceInForce);
    }

    /** Gives whether there was such a tenant. */
    public Future<Boolean> remove(String source, String name) {
        return store.remove(source, name).compose(this::onceInForce);
    }

    /** Gives nothing, and changes nothing, while a running gateway lacks the first key. */
    public Future<Optional<Reencrypted>> reencrypt(String afterSource, String afterName) {
        Keyring keyring = tenants.keyring();
        SecretsKey key = keyring.keys().get(0);
        return store.sharedAmong(List.of(key.id()))
                .compose(shared -> shared.isEmpty()
                        ? Future.succeededFuture(Optional.empty())
                        : store.notUnder(key.id(), afterSource, afterName, REENCRYPTED_AT_ONCE)
                                .compose(page -> reencrypt(page, keyring, key))
                                .map(Optional::of));
    }

    private Future<Reencrypted> reencrypt(List<Sealed> page, Keyring keyring, SecretsKey key) {
        Sealed next = page.size() < REENCRYPTED_AT_ONCE ? null : page.get(page.size() - 1);
        return vertx.executeBlocking(
                        () -> page.stream()
                                .flatMap(tenant -> resealed(tenant, keyring, key))
                                .toList(),
                        false)
                .compose(readable -> store.replace(readable)
                        .map(changed -> new Reencrypted(key, changed, page.size() - readable.size(), next)))
                .compose(this::onceInForce);
    }

    private static Stream<TenantStore.Resealed> resealed(Sealed tenant, Keyring keyring, SecretsKey key) {
        try {
            return Stream.of(new TenantStore.Resealed(
                    tenant, Keyring.seal(key, tenant.source(), tenant.name(), keyring.secretsOf(tenant))));
        } catch (UnusableSecrets unreadable) {
            return Stream.empty();
        }
    }

    private <T> Future<T> onceInForce(T result) {
        return tenants.catchUp(PATIENCE_MILLIS).map(result);
    }
}
