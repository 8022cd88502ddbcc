package dev.forebay.config.yaml;

import java.util.List;

/** Every mistake in a configuration file. No message quotes a value, since any value may be a secret. */
public final class ConfigException extends RuntimeException {
    private final List<String> mistakes;

    public ConfigException(List<String> mistakes) {
        super(String.join("\n", mistakes), null, false, false);
        this.mistakes = List.copyOf(mistakes);
    }

    public List<String> mistakes() {
        return mistakes;
    }
}
