package dev.forebay.queue;

import dev.forebay.base.Labelled;
import dev.forebay.config.yaml.Setting;
import java.util.Set;
import java.util.function.Function;

/**
 * A value of a queue's {@code type}.
 *
 * @param settings the keys of a queue's entry that it takes, beyond those that every type does
 * @param reader makes the driver for one entry
 */
public record QueueType(String name, Set<Feature> features, Set<String> settings, Function<Setting, QueueDriver> reader)
        implements Labelled {
    public boolean has(Feature feature) {
        return features.contains(feature);
    }
}
