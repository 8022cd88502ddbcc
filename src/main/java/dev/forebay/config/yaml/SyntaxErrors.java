package dev.forebay.config.yaml;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Says what to type where the parser gives up. Its own messages quote the file, and so may show a secret. */
final class SyntaxErrors {
    static final String QUOTE_IT = "put a value in quotes if it starts with one of # @ % & * ! | > ` , [ ] { }";

    private static final char NO_BREAK_SPACE = '\u00A0';

    /** The parser was reading a mark of YAML's own, which is more likely the start of a value. */
    private static final Pattern MARK = Pattern.compile(
            "character '[@%`|>]'|alias|anchor|\\btag\\b|scanning a (block scalar|directive)|expected the node content");

    private static final Pattern COMMENT_IN_BRACKETS = Pattern.compile("[^#]*[^#\\s][^#]*?(?<=[\\[{,\\s])#\\S.*[]}].*");

    private SyntaxErrors() {}

    static String describe(MarkedYAMLException e, String text) {
        Mark at = e.getProblemMark();
        String context = Objects.requireNonNullElse(e.getContext(), "");
        // The parser notices the lost bracket only further down.
        List<String> before = text.lines().limit(at.getLine() + 1L).toList();
        for (int line = before.size(); line > 0 && context.contains("flow"); line--) {
            if (COMMENT_IN_BRACKETS.matcher(before.get(line - 1)).matches()) {
                return "line " + line + " is not valid YAML: a # starts a comment, which hides the closing bracket;"
                        + " put a value that has a # in quotes";
            }
        }
        String pasted = text.indexOf(NO_BREAK_SPACE) < 0
                ? ""
                : "; line " + firstLineWith(NO_BREAK_SPACE, text) + " has a no-break space, which may be the cause";
        return "line " + (at.getLine() + 1) + ", column " + (at.getColumn() + 1) + " is not valid YAML: "
                + explain(context, e.getProblem()) + pasted;
    }

    static long firstLineWith(int character, String text) {
        return text.lines().takeWhile(line -> line.indexOf(character) < 0).count() + 1;
    }

    private static String explain(String context, String problem) {
        if (problem.contains("undefined alias")) {
            return "no anchor has this alias; put a value that starts with * in quotes";
        }
        if (MARK.matcher(context + " " + problem).find()) {
            return QUOTE_IT + (problem.contains("'%'") ? "; write a variable as \"${VAR}\"" : "");
        }
        if (problem.contains("escape")) {
            return "a backslash starts an escape inside double quotes; put the value in single quotes";
        }
        if (problem.endsWith("but got {")) {
            return problem + "; inside { } or [ ], write \"${VAR}\" in quotes";
        }
        if (problem.contains("not allowed here") || problem.contains("expected ':'")) {
            return problem + "; check the indentation, put a space after each key's colon,"
                    + " and put a value that has a colon or a dash of its own in quotes";
        }
        return problem.startsWith("expected") || context.contains("quoted")
                ? problem + "; check the indentation, and put a value with punctuation in one pair of quotes"
                : problem;
    }
}
