package dev.forebay.app.cli.split;

import static java.util.Objects.requireNonNull;

import dev.forebay.config.yaml.Units;
import dev.forebay.queue.PushConfig;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A mixin that says what the command itself does with a split's jobs. */
final class PullOptions {
    private static final String SECRET_VARIABLE = "FOREBAY_SPLIT_SECRET";

    @Option(names = "--to", paramLabel = "URL", description = "Send each job to this local URL: a webhook as it came.")
    @Nullable
    String to;

    @Option(names = "--print", description = "Print each job's data. Without --to, a split's jobs wait for its end.")
    boolean prints;

    @Option(
            names = "--secret",
            paramLabel = "SECRET",
            description = "With --to, sign each request afresh. " + SECRET_VARIABLE + " keeps it off the command line.")
    @Nullable
    String secret;

    @Option(names = "--as-job", description = "With --to, send a webhook's job as a push would, like any other job.")
    boolean asJob;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "With --to, how long a reply may take before the attempt fails. Default: 10m.")
    @Nullable
    String timeout;

    boolean isOn() {
        return to != null || prints;
    }

    /** Throws what {@code misuse} makes of a cause. */
    void check(Function<String, RuntimeException> misuse) {
        if (to == null && (secret != null || asJob || timeout != null)) {
            throw misuse.apply("--secret, --as-job and --timeout need --to");
        } else if (to != null && !PushConfig.isHttp(to)) {
            throw misuse.apply("--to " + PushConfig.URL_RULE + ", such as http://localhost:3000/hooks");
        } else if (secret != null && secret.isBlank()) {
            throw misuse.apply("--secret must not be empty");
        } else if (timeoutMillis() <= 0) {
            throw misuse.apply("--timeout must be a duration such as 30s");
        }
    }

    Forwarder.Target target() {
        String given = (secret != null ? secret : System.getenv().getOrDefault(SECRET_VARIABLE, "")).strip();
        return new Forwarder.Target(
                requireNonNull(to), given.isEmpty() ? null : given, asJob, Duration.ofMillis(timeoutMillis()));
    }

    private long timeoutMillis() {
        return Units.millis(Objects.requireNonNullElse(timeout, "10m"));
    }
}
