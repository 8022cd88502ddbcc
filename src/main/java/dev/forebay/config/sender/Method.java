package dev.forebay.config.sender;

import dev.forebay.base.Labelled;
import dev.forebay.config.yaml.Setting;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An HTTP method that a source may take. */
public enum Method implements Labelled {
    GET,
    HEAD,
    OPTIONS,
    PATCH,
    POST,
    PUT;

    @Override
    public String label() {
        return name();
    }

    /** Those that bring events: the given ones, and always {@code POST}. */
    public static Set<String> readAll(Setting at, Set<String> fallback) {
        return !at.isPresent()
                ? fallback
                : Stream.concat(
                                Stream.of(POST),
                                at.items().stream().map(item -> item.choice(List.of(POST, PUT, PATCH, GET), POST)))
                        .map(Method::label)
                        .collect(Collectors.toUnmodifiableSet());
    }
}
