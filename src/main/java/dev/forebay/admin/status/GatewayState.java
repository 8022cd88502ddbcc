package dev.forebay.admin.status;

import dev.forebay.config.Config;
import dev.forebay.history.HistoryStatus;
import dev.forebay.outbox.DiskUsage;
import dev.forebay.push.PushStatus;
import dev.forebay.tenant.TenantStatus;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the status needs to know of the gateway as a whole. Safe on any thread. */
public interface GatewayState {
    boolean isReady();

    /** Null without a disk. */
    @Nullable
    DiskUsage diskUsage();

    /** Null while history is off. */
    @Nullable
    HistoryStatus history();

    /** Null while no source has tenants. */
    @Nullable
    TenantStatus tenants();

    List<PushStatus> pushes();

    /** By queue, why Redis refuses to move the jobs of its inbox. */
    Map<String, String> inboxRefusals();

    /** The one that is in force. */
    Config config();

    /** Why the latest configuration file is not in force. Empty if it is. */
    List<String> configMistakes();
}
