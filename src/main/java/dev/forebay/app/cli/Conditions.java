package dev.forebay.app.cli;

import dev.forebay.http.api.Moments;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A mixin whose options choose what a command works on. That must meet all the conditions. */
public abstract class Conditions {
    private final Map<String, String> conditions = new LinkedHashMap<>();

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec command;

    /** A copy, under the API's names. */
    public Map<String, String> query() {
        return new LinkedHashMap<>(conditions);
    }

    public ParameterException mistake(String message) {
        return new ParameterException(command.commandLine(), message);
    }

    /** The API ignores an empty condition, so a shell's unset variable would widen a change. */
    protected void require(String field, String value) {
        if (value.isEmpty()) {
            throw mistake("--" + field + " must not be empty");
        }
        conditions.put(field, value);
    }

    protected void requireTime(String field, String time) {
        if (Moments.parse(time, System.currentTimeMillis()) == null) {
            throw mistake("--" + field + " " + Moments.EXPECTED);
        }
        require(field, time);
    }
}
