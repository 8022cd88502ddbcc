package dev.forebay.app.cli.tenants;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.app.cli.CommandFailure;
import dev.forebay.base.Json;
import dev.forebay.config.yaml.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a command gets secrets from. */
public final class SecretInput {
    public static final String VARIABLE = "FOREBAY_TENANT_SECRETS";

    /** A public key in PEM has several lines. */
    private static final Pattern ONE =
            Pattern.compile("-----BEGIN [A-Z ]+-----[^-]*-----END [A-Z ]+-----|\\S[^\\r\\n]*");

    private static final int MOST_BYTES = 64 << 20;

    private SecretInput() {}

    /** Each line that is not empty is one. */
    public static List<String> secretsIn(String text) {
        return ONE.matcher(text).results().map(found -> found.group().strip()).toList();
    }

    /** Reads the file, or without one or for {@code -} standard input. */
    static String read(@Nullable Path file) {
        boolean isInput = file == null || file.toString().equals("-");
        String name = isInput ? "standard input" : String.valueOf(file);
        try (InputStream in = isInput ? System.in : Files.newInputStream(file)) {
            byte[] bytes = Json.withoutByteOrderMark(in.readNBytes(2 * MOST_BYTES));
            if (bytes.length > MOST_BYTES || !Json.isUtf8(bytes)) {
                throw new CommandFailure(
                        "Cannot read " + name + ": it must be UTF-8, and at most " + Units.describeBytes(MOST_BYTES));
            }
            return new String(bytes, UTF_8);
        } catch (IOException e) {
            throw new CommandFailure(
                    "Cannot read " + name + ": " + (e instanceof NoSuchFileException ? "no such file" : e));
        }
    }
}
