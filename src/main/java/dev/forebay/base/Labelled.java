package dev.forebay.base;

import java.util.Locale;

/** An enum whose constants appear, in lower case, in replies, metrics, tables or the configuration. */
public interface Labelled {
    String name();

    default String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
