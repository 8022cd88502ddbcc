package dev.forebay.http.api;

import dev.forebay.base.Labelled;
import dev.forebay.base.Texts;
import dev.forebay.config.yaml.Units;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.HttpException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parameters in a request's path and query. Each reader throws a {@link Problem} that names the one at fault. */
public final class Query {
    public static final Duration LONGEST_WAIT = Duration.ofSeconds(60);

    private static final int MAX_LIMIT = 1000;

    private final RoutingContext route;

    /** Any name but those given is refused, because a misspelt filter would let a change reach more than was meant. */
    public Query(RoutingContext route, String... allowed) {
        this.route = route;
        for (String name : namesIn(route)) {
            if (!List.of(allowed).contains(name)) {
                throw invalid(name, notAmong("parameter", allowed));
            }
            if (route.queryParam(name).size() > 1) {
                throw invalid(name, "is given more than once");
            }
        }
    }

    public int limit(int fallback) {
        String limit = text("limit");
        return limit == null ? fallback : (int) number("limit", limit, MAX_LIMIT);
    }

    public Duration longestWait() {
        return waitIn(route);
    }

    /** Reads {@code wait} whatever other parameters there are. It is zero if absent. */
    public static Duration waitIn(RoutingContext route) {
        if (!Objects.toString(route.request().query()).contains("wait")
                || !namesIn(route).contains("wait")) {
            return Duration.ZERO;
        }
        List<String> given = route.queryParam("wait");
        long millis = given.get(0).equals("0") ? 0 : Units.millis(given.get(0));
        if (given.size() > 1) {
            throw invalid("wait", "is given more than once");
        } else if (millis < 0 || millis > LONGEST_WAIT.toMillis()) {
            throw invalid(
                    "wait", "must be a duration with its unit, such as 20s, of up to " + Units.describe(LONGEST_WAIT));
        }
        return Duration.ofMillis(millis);
    }

    public boolean flag(String name) {
        return switch (Objects.requireNonNullElse(text(name), "false")) {
            case "true" -> true;
            case "false" -> false;
            default -> throw invalid(name, "must be true or false");
        };
    }

    public String textInPath(String name) {
        return storable(name, rawInPath(name));
    }

    /** The value is unchecked, so the caller must check it. */
    public String rawInPath(String name) {
        return route.pathParam(name);
    }

    /** An empty field of a form counts as absent. */
    public @Nullable String text(String name) {
        String value = route.queryParams().get(name);
        return value == null || value.isEmpty() ? null : storable(name, value);
    }

    /** For a parameter that narrows a change, which would reach further if an empty value counted as none. */
    public @Nullable String bound(String name) {
        if ("".equals(route.queryParams().get(name))) {
            throw invalid(name, "must not be empty");
        }
        return text(name);
    }

    public <E extends Labelled> @Nullable E choice(String name, E[] known) {
        return choice(name, text(name), known);
    }

    public static <E extends Labelled> @Nullable E choice(String name, @Nullable String given, E[] known) {
        List<String> labels = Stream.of(known).map(Labelled::label).toList();
        if (given != null && !labels.contains(given)) {
            throw invalid(name, "must be one of " + String.join(", ", labels));
        }
        return given == null ? null : known[labels.indexOf(given)];
    }

    public String after(Pattern form, String firstPage) {
        String cursor = text("after");
        if (cursor != null && !form.matcher(cursor).matches()) {
            throw notACursor();
        }
        return Objects.requireNonNullElse(cursor, firstPage);
    }

    private static Set<String> namesIn(RoutingContext route) {
        try {
            return route.queryParams().names();
        } catch (HttpException undecodable) {
            throw invalid("The query", "has a broken escape; write % as %25");
        }
    }

    static String notAmong(String kind, String[] allowed) {
        return "is not a " + kind + " here; this path takes "
                + (allowed.length == 0 ? "none" : String.join(", ", allowed));
    }

    public static Problem notACursor() {
        return invalid("after", "must be the value of next in an earlier reply");
    }

    public static String storable(String name, String value) {
        String flaw = Texts.flaw(value, Integer.MAX_VALUE);
        if (flaw != null) {
            throw invalid(name, flaw);
        }
        return value;
    }

    public static long number(String name, String text, long max) {
        long number = text.matches("[0-9]{1,18}") ? Long.parseLong(text) : 0;
        if (number < 1 || number > max) {
            throw invalid(name, "must be a whole number from 1" + (max == Long.MAX_VALUE ? "" : " to " + max));
        }
        return number;
    }

    /** Reads an age, a date or a time as epoch milliseconds. Null if none is given. */
    public static @Nullable Long moment(String name, @Nullable String given, long now) {
        Long time = given == null ? null : Moments.parse(given, now);
        if (given != null && time == null) {
            throw invalid(name, Moments.EXPECTED);
        }
        return time;
    }

    public static Problem invalid(String name, String flaw) {
        return new Problem(Problem.Code.BAD_REQUEST, name + " " + flaw);
    }
}
