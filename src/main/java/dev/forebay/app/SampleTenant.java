package dev.forebay.app;

import static java.util.Objects.requireNonNull;

import dev.forebay.app.cli.CommandLoop;
import dev.forebay.app.cli.tenants.SecretInput;
import dev.forebay.config.Config;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.store.PostgresConfig;
import dev.forebay.config.yaml.Secret;
import dev.forebay.outbox.OutboxFailure;
import dev.forebay.outbox.postgres.connection.Postgres;
import dev.forebay.tenant.Keyring;
import dev.forebay.tenant.UnusableSecrets;
import dev.forebay.tenant.store.Sealed;
import dev.forebay.tenant.store.TenantStore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives {@code send} a source as one of its tenants has it. Faults are thrown as {@link IllegalArgumentException}. */
final class SampleTenant {
    private SampleTenant() {}

    /** No API gives secrets out, so they come from the environment, or else from Postgres as a gateway's do. */
    static SourceConfig of(Config config, SourceConfig source, @Nullable String tenant) {
        if (source.hasTenants() == (tenant == null)) {
            throw new IllegalArgumentException("The source " + source.name()
                    + (tenant == null ? " has tenants; name one with --tenant" : " has no tenants"));
        } else if (tenant == null) {
            return source;
        }
        List<Secret> given = SecretInput.secretsIn(System.getenv().getOrDefault(SecretInput.VARIABLE, "")).stream()
                .map(Secret::new)
                .toList();
        if (!given.isEmpty()) {
            return source.forTenant(tenant, given, (index, flaw) -> {
                throw new IllegalArgumentException("Each line of " + SecretInput.VARIABLE + " " + flaw);
            });
        }
        try {
            return new Keyring(config.secretsKeys())
                    .open(source, stored(requireNonNull(config.postgres()), source.name(), tenant));
        } catch (UnusableSecrets unusable) {
            throw new IllegalArgumentException("Cannot sign for this tenant, since " + unusable.getMessage(), unusable);
        }
    }

    private static Sealed stored(PostgresConfig config, String source, String tenant) {
        try (CommandLoop loop = new CommandLoop()) {
            return loop.run(() -> new TenantStore(new Postgres(loop.vertx(), config, "send", 1), () -> true)
                            .find(source, tenant))
                    .await()
                    .orElseThrow(() -> new IllegalArgumentException(
                            "The source " + source + " has no such tenant; `forebay tenants set` adds it"))
                    .tenant();
        } catch (OutboxFailure failure) {
            throw new IllegalArgumentException(
                    "Cannot read the tenant from Postgres: " + failure.getMessage() + ". With its secret in "
                            + SecretInput.VARIABLE + ", that is not needed",
                    failure);
        }
    }
}
