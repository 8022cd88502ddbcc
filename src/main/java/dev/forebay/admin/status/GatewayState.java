package dev.forebay.admin.status;

import dev.forebay.config.Config;
import java.util.List;

/** What the status needs to know of the gateway as a whole. Safe on any thread. */
public interface GatewayState {
    boolean isReady();

    /** The one that is in force. */
    Config config();

    /** Why the latest configuration file is not in force. Empty if it is. */
    List<String> configMistakes();
}
