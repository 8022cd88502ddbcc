package dev.forebay.admin.status;

import dev.forebay.base.Words;
import dev.forebay.tenant.TenantStatus;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tenants that this gateway cannot serve, and a rotation of their key that is unfinished. */
final class TenantFindings {
    private TenantFindings() {}

    static Stream<Finding> all(@Nullable TenantStatus tenants) {
        return tenants == null
                ? Stream.empty()
                : Stream.of(unread(tenants), unreadable(tenants), underOldKeys(tenants))
                        .flatMap(Optional::stream);
    }

    private static Optional<Finding> unread(TenantStatus tenants) {
        return Optional.ofNullable(tenants.fault())
                .map(fault -> (tenants.loaded()
                                ? Finding.warning("tenants_unread", "Changes to tenants do not arrive")
                                        .because(
                                                "The tenants that this gateway knows are served, and any other gets 503: "
                                                        + fault)
                                : Finding.critical("tenants_unread", "The tenants have not been read")
                                        .because("Their webhooks get 503 until they are: " + fault))
                        .remedy("Bring Postgres back. The tenants are then read by themselves."));
    }

    private static Optional<Finding> unreadable(TenantStatus tenants) {
        if (tenants.unreadable() == 0) {
            return Optional.empty();
        }
        List<String> lacking = tenants.keys().stream()
                .filter(key -> !key.configured())
                .map(TenantStatus.OfKey::id)
                .toList();
        return Optional.of(Finding.critical("tenant_key_missing", "Tenants' secrets cannot be decrypted")
                .counting(tenants.unreadable())
                .because("The webhooks of " + Words.count(tenants.unreadable(), "tenant")
                        + " get 503, since secretsKey lacks the key " + Words.names(lacking) + ".")
                .remedy("Add that key to secretsKey. If it is lost, set those tenants' secrets again."));
    }

    private static Optional<Finding> underOldKeys(TenantStatus tenants) {
        long count = tenants.keys().stream()
                .skip(1)
                .filter(TenantStatus.OfKey::configured)
                .mapToLong(TenantStatus.OfKey::tenants)
                .sum();
        if (count == 0) {
            return Optional.empty();
        }
        return Optional.of(new Finding(
                        Finding.Severity.INFO, "tenant_key_old", "A rotation of secretsKey is unfinished")
                .counting(count)
                .because("The secrets of " + Words.count(count, "tenant") + " are under a key that is not the first.")
                .remedy("Run `forebay tenants reencrypt`, and only then remove the old key."));
    }
}
