package dev.forebay.config.yaml;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds values that are valid, but hardly what was meant. No message quotes a value, since it may be a secret. */
final class Slips {
    private static final String COMMENT = "YAML takes a # for the start of a comment; put the whole value in quotes";

    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cf}\\p{Cc}\\p{Z}\uFE0F\uFFFD&&[^ \r\n]]");
    private static final Pattern IN_QUOTES = Pattern.compile("(?s)[\"'“‘].*[\"'”’]");
    private static final Pattern SEPARATOR = Pattern.compile("[,;\\s]");

    /** A random password may have a comma too, but then it has other punctuation as well. */
    private static final Pattern TOKENS = Pattern.compile("[\\w.+/=:~,;\\s-]+");

    /** A public key in PEM or in bare base64 has line breaks of its own, and Supabase's secret a comma. */
    private static final Pattern ONE_KEY = Pattern.compile("-----BEGIN |MFkw|MII|v1,whsec_[^,]*$");

    private static final Pattern PHRASE = Pattern.compile("[\\p{L} *]+");

    private static final Pattern TITLE = Pattern.compile("[\\p{Lu}*][\\p{L}*]*( [\\p{Lu}*][\\p{L}*]*)+");

    private Slips() {}

    static void rejectIfPasted(Setting at, Typed text) {
        if (text.isPasted()) {
            at.reject(
                    "has a typographic quote or a no-break space; retype it, or put it in straight quotes to keep it");
        }
    }

    static void inDuration(Setting at) {
        if (at.textOrEmpty().matches(".*[0-9] *M")) {
            at.warn("has the unit M, which means minutes; write m for minutes, or days for months, as in 180d");
        }
    }

    /** Outside a credential, a comment of several words is surely one. */
    static void inAnyValue(Setting at) {
        String comment = at.typed().tightComment();
        if (!at.isPresent() && !comment.isEmpty() && !comment.contains(" ")) {
            at.warn("is empty, since " + COMMENT);
        }
        ForeignVariables.Found variable = ForeignVariables.asWhole(at.typed().text(), at.placeholders()::isSet);
        if (variable != null) {
            at.warn(variable.advice());
        }
    }

    static void inSecret(Setting at) {
        Typed typed = at.typed();
        if (at.isMapping() || at.isList()) {
            at.reject("must be a single value; put a secret that starts with { or [ in quotes,"
                    + " and write a variable as \"${NAME}\"");
        } else if (typed.hasIdleAnchor()) {
            at.warn("starts with &, which YAML takes for an anchor; put the whole value in quotes");
        } else if (!typed.tightComment().isEmpty()) {
            at.warn((at.isPresent() ? "may be cut short, since " : "is empty, since ") + COMMENT);
        }
        inCredential(at);
        if (!isLiteral(at) && IN_QUOTES.matcher(at.textOrEmpty()).matches()) {
            at.warn("has quotes around it that count as part of the secret; remove them unless they are");
        }
    }

    /** What follows a password has an {@code @}, and so differs from a comment. */
    static void inUrl(Setting at) {
        if (at.typed().tightComment().contains("@")) {
            at.warn("is cut short, since " + COMMENT);
        }
        inCredential(at);
    }

    static void inListedSecret(Setting list, Setting item) {
        inSecret(item);
        String text = item.textOrEmpty();
        if (TOKENS.matcher(text).matches() && !ONE_KEY.matcher(text).lookingAt()) {
            warnOfSeveral(list, item);
        }
    }

    static void inListedName(Setting list, Setting item) {
        if (list.isList()) {
            inAnyValue(item);
        }
        warnOfInvisible(item);
        warnOfSeveral(list, item);
    }

    /** Anyone could guess a credential that is a variable's name. What a variable or a file yields is not judged so. */
    private static void inCredential(Setting at) {
        Placeholders placeholders = at.placeholders();
        ForeignVariables.Found variable =
                ForeignVariables.findIn(placeholders.mask(at.typed().text()), placeholders::isSet);
        if (variable != null) {
            // As a warning, it also explains any other mistake in the value.
            at.warn(variable.advice());
            if (variable.isCertain()) {
                at.reject(variable.advice());
            }
        }
        warnOfInvisible(at);
    }

    private static void warnOfInvisible(Setting at) {
        Matcher invisible = INVISIBLE.matcher(at.textOrEmpty());
        if (invisible.find() && !isLiteral(at)) {
            at.warn("has the invisible character U+%04X, which counts as part of it; retype it"
                    .formatted(invisible.group().codePointAt(0)));
        }
    }

    /** Words in quotes of their own inside a list are a passphrase, and capitalised ones a type such as Push Hook. */
    private static void warnOfSeveral(Setting list, Setting item) {
        String text = item.textOrEmpty();
        boolean isPhrase = TITLE.matcher(text).matches()
                || (list.isList()
                        && !item.typed().isUnquoted()
                        && PHRASE.matcher(text).matches());
        if (SEPARATOR.matcher(text).find() && !isPhrase && !isLiteral(item)) {
            item.warn("looks like several values, but counts as one. Write a list as [a, b];"
                    + " if it is one value, wrap it as in \"${text:a b}\"");
        }
    }

    private static boolean isLiteral(Setting at) {
        return at.typed().text().startsWith("${" + Placeholders.TEXT);
    }
}
