package dev.forebay.config.yaml;

import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds variables that are written as a shell or a template would have them, which nothing here expands. */
final class ForeignVariables {
    /**
     * @param name safe to show
     * @param isCertain false if a real secret might well look like this
     */
    record Found(String name, boolean isCertain) {
        String advice() {
            return "looks like a variable, but is taken as typed. For the variable, write \"${" + name
                    + "}\"; for these very characters, wrap them as in \"${text:$" + name + "}\"";
        }
    }

    /** The whole value, or a whole part of a URL, of {@code user:password} or of a list. */
    private static final Pattern PART =
            Pattern.compile("(?<![^\\s:@/=&,])(?:\\$(?i:env):\\w+|\\$(?<shell>[A-Za-z_]\\w*)"
                    + "|\\$\\([A-Za-z_]\\w*(?: [^()]*)?\\)|%[A-Za-z_]\\w+%|\\{\\{[^{}]+}}"
                    + ")(?![^\\s:@/&,])");

    /** Rarer spellings, blanks that a manual leaves to be filled in, and a variable after a prefix. */
    private static final Pattern DOUBTFUL = Pattern.compile("(?:^|(?<=:))(?:\\$\\$[A-Z_]+|<[^<>]+>|#?\\{[\\w:$]+}#?"
            + "|__[A-Z_]+__|@[A-Z_]+@|`[^`]+`)(?=$|@)|^(?:env|file):.+|\\$[A-Z]{2,}_[A-Z_]+|(?<=[_-])\\$[A-Z]{3,}$");

    private static final Pattern NAME = Pattern.compile("(\\w+)\\W*$");
    private static final Pattern CAPITALS = Pattern.compile("[A-Z_][A-Z0-9_]*");

    /** Words with underscores between them are a name. Anything else may be a secret, unless a variable has it. */
    private static final Pattern WORDS =
            Pattern.compile("[A-Z]+[0-9]?(?:_[A-Z]+[0-9]?){1,9}|[a-z]+(?:_[a-z]+){1,9}|(?i:token|secret|password)");

    private ForeignVariables() {}

    static @Nullable Found findIn(String typed, Predicate<String> isSet) {
        Found doubtful = null;
        for (Matcher part = PART.matcher(typed); part.find(); ) {
            String shell = part.group("shell");
            // A random password may have two or three capitals between such marks.
            boolean standsOut =
                    part.group().length() > 4 || part.group().equals(typed) || typed.startsWith("@", part.end());
            if (shell == null
                    || isName(shell, isSet)
                    || (standsOut && CAPITALS.matcher(shell).matches())) {
                return new Found(nameIn(part.group(), isSet), true);
            }
            doubtful = new Found("NAME", false);
        }
        return DOUBTFUL.matcher(typed).find() ? new Found("NAME", false) : doubtful;
    }

    /** For a setting that is no credential. A jq expression has variables of its own, in lower case. */
    static @Nullable Found asWhole(String typed, Predicate<String> isSet) {
        Matcher part = PART.matcher(typed);
        boolean isOne = part.matches()
                && (part.group("shell") == null
                        || CAPITALS.matcher(part.group("shell")).matches());
        return isOne ? new Found(nameIn(typed, isSet), true) : null;
    }

    private static String nameIn(String variable, Predicate<String> isSet) {
        Matcher name = NAME.matcher(variable);
        return name.find() && isName(name.group(1), isSet) ? name.group(1) : "NAME";
    }

    private static boolean isName(String text, Predicate<String> isSet) {
        return isSet.test(text) || WORDS.matcher(text).matches();
    }
}
