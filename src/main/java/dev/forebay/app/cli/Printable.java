package dev.forebay.app.cli;

import java.util.HexFormat;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps other people's text from steering a terminal. */
final class Printable {
    /** Controls, formatting characters, lone surrogates, and the separators of lines and paragraphs. */
    private static final Pattern HIDDEN = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");

    private static final Pattern BEYOND_ASCII = Pattern.compile("[^\\n -~]");

    private Printable() {}

    /** Spells out whatever moves the cursor, reorders a line or is invisible, as JSON would. */
    static String text(String text) {
        return HIDDEN.matcher(text).replaceAll(Printable::escape);
    }

    /** The same JSON, or any piece of it, in printable ASCII and line feeds. No locale can damage that. */
    static String json(String compactJson) {
        return BEYOND_ASCII.matcher(compactJson).replaceAll(Printable::escape);
    }

    private static String escape(MatchResult found) {
        StringBuilder shown = new StringBuilder();
        found.group()
                .chars()
                .forEach(unit -> shown.append("\\u").append(HexFormat.of().toHexDigits((char) unit)));
        return Matcher.quoteReplacement(shown.toString());
    }
}
