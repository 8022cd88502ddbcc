package dev.forebay.app;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.forebay.config.Config;
import dev.forebay.config.ConfigFile;
import dev.forebay.config.ConfigWarnings;
import dev.forebay.config.yaml.ConfigException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a running gateway in step with its file, from a thread of its own. */
final class ConfigReloader {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigReloader.class);
    private static final long POLL_MILLIS = 1000;

    private final ConfigFile file;
    private final Gateway gateway;
    private List<String> warnings;

    private ConfigReloader(ConfigFile file, Gateway gateway) {
        this.file = file;
        this.gateway = gateway;
        this.warnings = ConfigWarnings.of(file.atStart());
    }

    /** Watches for as long as the process lives. */
    @SuppressWarnings("FutureReturnValueIgnored") // A poll reports its own failure.
    static void watch(ConfigFile file, Gateway gateway) {
        ConfigReloader reloader = new ConfigReloader(file, gateway);
        gateway.metrics()
                .flag(
                        "forebay.config.reload.ok",
                        "Whether the latest configuration file is in force",
                        () -> gateway.configMistakes().isEmpty());
        if (file.isReloadable()) {
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("reload", true))
                    .scheduleWithFixedDelay(reloader::poll, POLL_MILLIS, POLL_MILLIS, MILLISECONDS);
        } else {
            LOG.info("The configuration will not be reloaded, since part of it came from a pipe");
        }
    }

    private void poll() {
        try {
            file.poll().ifPresent(this::apply);
        } catch (ConfigException faulty) {
            gateway.rejected(faulty.mistakes());
            LOG.error(
                    "Kept the old settings, and applied nothing of {}: {}",
                    file.path(),
                    String.join("; ", faulty.mistakes()));
        } catch (RuntimeException | StackOverflowError bug) {
            gateway.rejected(List.of("the reload failed unexpectedly; the log has the cause"));
            LOG.error("Kept the old settings, since reloading {} failed unexpectedly", file.path(), bug);
        }
    }

    private void apply(Config config) {
        gateway.reload(config);
        LOG.info(
                "Reloaded {}: sources={} clients={} queues={}",
                file.path(),
                config.sources().size(),
                config.clients().size(),
                config.queues().entries().size());
        List<String> known = warnings;
        warnings = ConfigWarnings.of(config);
        warnings.stream().filter(warning -> !known.contains(warning)).forEach(warning -> LOG.warn("{}", warning));
    }
}
