package dev.forebay.base;

import java.util.Locale;

/** A value, as a rule of an enum, whose name appears, in lower case, in replies, metrics, tables or the configuration. */
public interface Labelled {
    String name();

    default String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
