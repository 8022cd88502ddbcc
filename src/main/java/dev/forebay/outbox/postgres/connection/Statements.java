package dev.forebay.outbox.postgres.connection;

import dev.forebay.base.Resources;
import dev.forebay.outbox.Outbox;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The SQL files. Each is written for the schema {@code forebay}, so that it can be pasted into psql. */
final class Statements {
    private static final Pattern SCHEMA = Pattern.compile("\"forebay\"|\\bforebay(?=\\.)");

    private final String quotedSchema;
    private final Map<String, String> byName = new HashMap<>();

    Statements(String schema) {
        this.quotedSchema = '"' + schema + '"';
    }

    String named(String name) {
        return byName.computeIfAbsent(
                name,
                absent -> SCHEMA.matcher(Resources.text(Outbox.class, name + ".sql"))
                        .replaceAll(quotedSchema));
    }
}
