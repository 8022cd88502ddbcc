package dev.forebay.config.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Expands {@code ${VAR}}, {@code ${VAR:-default}}, {@code ${file:PATH}} and {@code ${text:TEXT}}. What they yield is
 * not expanded again.
 */
public final class Placeholders {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\$\\{|\\$\\{([^}]*)(}?)");
    private static final Pattern VARIABLE = Pattern.compile("([A-Za-z_][A-Za-z0-9_]*)(?::-(.*))?", Pattern.DOTALL);
    private static final String FILE = "file:";
    static final String TEXT = "text:";

    private final Map<String, String> environment;
    private final Path configFile;
    private final FileReads files;

    public Placeholders(Map<String, String> environment, Path configFile, FileReads files) {
        this.files = files;
        this.environment = environment;
        this.configFile = configFile;
    }

    /** Throws {@link IllegalArgumentException} with a message that is safe to show. */
    String expand(String text) {
        return PLACEHOLDER.matcher(text).replaceAll(found -> {
            if (found.group(1) == null) {
                return Matcher.quoteReplacement("${");
            }
            if (found.group(2).isEmpty()) {
                throw new IllegalArgumentException(
                        "has a ${ that is never closed; write $${ for the characters themselves");
            }
            return Matcher.quoteReplacement(valueOf(found.group(1)));
        });
    }

    /** What the file itself spells out: a letter stands for each placeholder, unless its default applies. */
    String mask(String text) {
        return PLACEHOLDER.matcher(text).replaceAll(found -> {
            Matcher variable = VARIABLE.matcher(Objects.requireNonNullElse(found.group(1), ""));
            boolean usesDefault = variable.matches()
                    && variable.group(2) != null
                    && environment.getOrDefault(variable.group(1), "").isEmpty();
            return usesDefault ? Matcher.quoteReplacement(variable.group(2)) : "x";
        });
    }

    boolean isSet(String variable) {
        return environment.containsKey(variable);
    }

    /** A relative path starts at the configuration file's folder. */
    Path resolve(String path) {
        return configFile.resolveSibling(path);
    }

    private String valueOf(String reference) {
        if (reference.startsWith(FILE) && !reference.startsWith(FILE + "-")) {
            return contentOf(reference.substring(FILE.length()));
        }
        if (reference.startsWith(TEXT) && !reference.startsWith(TEXT + "-")) {
            return reference.substring(TEXT.length());
        }
        Matcher variable = VARIABLE.matcher(reference);
        if (!variable.matches()) {
            throw new IllegalArgumentException(
                    "has a placeholder that is none of ${VAR}, ${VAR:-default}, ${file:PATH} and ${text:TEXT}");
        }
        String value = environment.get(variable.group(1));
        String fallback = variable.group(2);
        if (fallback != null && (value == null || value.isEmpty())) {
            return fallback;
        }
        if (value == null) {
            throw new IllegalArgumentException(
                    "needs the environment variable " + variable.group(1) + ", which is not set");
        }
        return value;
    }

    String contentOf(String path) {
        try {
            String text = UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(files.read(resolve(path))))
                    .toString();
            // Editors add a byte-order mark and a final line break, and neither is part of a secret.
            return text.replaceFirst("^\uFEFF", "").stripTrailing();
        } catch (IOException | InvalidPathException e) {
            throw new IllegalArgumentException(
                    "needs the file " + path + ", which cannot be read as UTF-8 text ("
                            + e.getClass().getSimpleName() + ")",
                    e);
        }
    }
}
