package dev.forebay.http.ingest;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.InvalidField;
import dev.forebay.base.Json;
import dev.forebay.base.Labelled;
import dev.forebay.base.Texts;
import dev.forebay.config.yaml.Units;
import dev.forebay.http.api.Problem;
import dev.forebay.job.Flow;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a producer's job, event or flow, or an array of them. Each {@code data} is cut out of the body, so its bytes stay the same. */
final class EntryParser {
    static final int MAX_ENTRIES = 1000;

    private static final byte[] NO_DATA = {'{', '}'};

    enum Kind implements Labelled {
        JOB("a job, such as {\"name\": \"welcome\", \"data\": {}}", "a job; those are name, data and opts"),
        TEMPLATE(JOB.example, JOB.fields),
        EVENT("an event, such as {\"data\": {}}", "an event; those are data, id, name and opts"),
        FLOW(
                "a job, such as {\"name\": \"report\", \"queueName\": \"reports\", \"children\": []}",
                "a flow's job; those are name, queueName, prefix, data, opts and children");

        private final String example;
        private final String fields;

        Kind(String example, String fields) {
            this.example = example;
            this.fields = fields;
        }
    }

    /** The path is its place in the body, for a problem to name. */
    @SuppressWarnings("ArrayRecordComponent") // The data is never changed, and too large to copy.
    record Entry(
            String path,
            @Nullable String id,
            @Nullable String name,
            byte[] data,
            JobOptions options,
            @Nullable Links links) {}

    /** What only a flow's job has. */
    record Links(String queueName, @Nullable String prefix, List<Entry> children) {}

    record Parsed(List<Entry> entries, boolean isList) {}

    private final byte[] text;
    private final JsonParser parser;
    private final Kind kind;
    private int flowJobs = 1;

    private EntryParser(byte[] text, JsonParser parser, Kind kind) {
        this.text = text;
        this.parser = parser;
        this.kind = kind;
    }

    /** Throws a {@link Problem} at the first fault. */
    static Parsed parse(byte[] body, Kind kind) {
        byte[] text = Json.withoutByteOrderMark(body);
        if (!Json.isUtf8(text)) {
            throw invalidJson("is not UTF-8");
        }
        try (JsonParser parser = Json.parser(text)) {
            return new EntryParser(text, parser, kind).readBody();
        } catch (StreamConstraintsException e) {
            throw invalidJson("nests more than " + Json.MAX_DEPTH + " levels deep, or holds too long a number or name");
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            throw invalidJson("is not valid JSON"
                    + (at == null ? "" : " near line " + at.getLineNr() + ", column " + at.getColumnNr()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads a scheduler's template, which is valid JSON or empty. It is a job that need not have a name. */
    static Entry parseTemplate(byte[] json, String defaultName) {
        byte[] text = json.length == 0 || Arrays.equals(json, new byte[] {'[', ']'}) ? NO_DATA : json;
        try (JsonParser parser = Json.parser(text)) {
            parser.nextToken();
            Entry entry = new EntryParser(text, parser, Kind.TEMPLATE).readEntry("template");
            return new Entry(
                    entry.path, null, entry.name == null ? defaultName : entry.name, entry.data, entry.options, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Parsed readBody() throws IOException {
        JsonToken first = parser.nextToken();
        if (first == null) {
            throw invalidJson("is empty");
        }
        boolean isList = first == JsonToken.START_ARRAY && kind != Kind.FLOW;
        List<Entry> entries = isList ? readList() : List.of(readEntry(""));
        if (parser.nextToken() != null) {
            throw invalidJson("holds more than one JSON value; send several " + kind.label()
                    + (kind == Kind.FLOW ? "s one by one" : "s as an array"));
        }
        return new Parsed(entries, isList);
    }

    private List<Entry> readList() throws IOException {
        List<Entry> entries = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            if (entries.size() == MAX_ENTRIES) {
                throw new Problem(
                        Problem.Code.TOO_MANY_JOBS,
                        "A request may hold at most " + MAX_ENTRIES + " " + kind.label() + "s");
            }
            entries.add(readEntry("[" + entries.size() + "]"));
        }
        return entries;
    }

    private List<Entry> readChildren(String path) throws IOException {
        List<Entry> children = new ArrayList<>();
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                if (++flowJobs > Flow.MAX_JOBS) {
                    throw new Problem(Problem.Code.TOO_MANY_JOBS, "A flow may have at most " + Flow.MAX_JOBS + " jobs");
                }
                children.add(readEntry((path.isEmpty() ? "" : path + ".") + "children[" + children.size() + "]"));
            }
        } else if (parser.currentToken() != JsonToken.VALUE_NULL) {
            throw new InvalidField("children", "must be an array of jobs");
        }
        parser.nextToken();
        return children;
    }

    private Entry readEntry(String path) throws IOException {
        try {
            return readFields(path);
        } catch (InvalidField invalid) {
            throw Problem.at(Problem.Code.INVALID_JOB, invalid.under(path));
        }
    }

    private Entry readFields(String path) throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            throw new InvalidField("", "must be " + kind.example);
        }
        String id = null;
        String name = null;
        byte[] data = null;
        JobOptions options = null;
        String queueName = null;
        String prefix = null;
        List<Entry> children = null;
        parser.nextToken();
        while (parser.currentToken() == JsonToken.FIELD_NAME) {
            String field = parser.currentName();
            parser.nextToken();
            if (field.equals("name")) {
                name = once(field, name, readText(field, Job.MAX_NAME_LENGTH));
            } else if (field.equals("data")) {
                data = once(field, data, cutValue());
            } else if (field.equals("opts")) {
                options = once(field, options, readOptions());
            } else if (field.equals("id") && kind == Kind.EVENT) {
                id = once(field, id, readText(field, IdempotencyHeader.MAX_LENGTH));
            } else if (field.equals("queueName") && kind == Kind.FLOW) {
                queueName = once(field, queueName, readText(field, Job.MAX_NAME_LENGTH));
            } else if (field.equals("prefix") && kind == Kind.FLOW) {
                prefix = once(field, prefix, readText(field, Job.MAX_NAME_LENGTH));
            } else if (field.equals("children") && kind == Kind.FLOW) {
                children = once(field, children, readChildren(path));
            } else {
                throw new InvalidField(
                        field.isEmpty() ? "\"\"" : Texts.mend(field, 100), "is not a field of " + kind.fields);
            }
        }
        if (kind == Kind.EVENT ? data == null : name == null && kind != Kind.TEMPLATE) {
            throw new InvalidField(kind == Kind.EVENT ? "data" : "name", "is required");
        } else if (kind == Kind.FLOW && queueName == null) {
            throw new InvalidField("queueName", "is required");
        }
        Links links = queueName == null ? null : new Links(queueName, prefix, children == null ? List.of() : children);
        return new Entry(
                path, id, name, data == null ? NO_DATA : data, options == null ? JobOptions.NONE : options, links);
    }

    /** Where it is optional, a null counts as absent, and an id may be a whole number. As in BullMQ, a name may be empty. */
    private @Nullable String readText(String field, int maxLength) throws IOException {
        JsonToken token = parser.currentToken();
        boolean isOptional = kind == Kind.EVENT || kind == Kind.TEMPLATE || field.equals("prefix");
        String value = token == JsonToken.VALUE_NULL && isOptional ? null : parser.getText();
        if (value != null && !(value.isEmpty() && field.equals("name"))) {
            boolean isText =
                    token == JsonToken.VALUE_STRING || (token == JsonToken.VALUE_NUMBER_INT && field.equals("id"));
            String flaw = isText ? Texts.flaw(value, maxLength) : "must be a string";
            if (flaw != null) {
                throw new InvalidField(field, flaw);
            }
        }
        parser.nextToken();
        return value;
    }

    private JobOptions readOptions() throws IOException {
        byte[] json = cutValue();
        if (json.length > JobOptions.MAX_SIZE) {
            throw new InvalidField("opts", "must be at most " + Units.describeBytes(JobOptions.MAX_SIZE) + " long");
        }
        JsonNode given = Json.MAPPER.readTree(json);
        try {
            return given.isNull() ? JobOptions.NONE : JobOptions.parse(given);
        } catch (InvalidField invalid) {
            throw invalid.under("opts");
        }
    }

    /** Copies the current value's bytes and moves past it. Going by the next token saves decoding a long string. */
    private byte[] cutValue() throws IOException {
        int start = tokenOffset();
        parser.skipChildren().nextToken();
        int end = tokenOffset();
        while (text[end - 1] == ',' || Character.isWhitespace(text[end - 1])) {
            end--;
        }
        return Arrays.copyOfRange(text, start, end);
    }

    private int tokenOffset() {
        return (int) parser.currentTokenLocation().getByteOffset();
    }

    private static <T> @Nullable T once(String field, @Nullable T earlier, @Nullable T value) {
        if (earlier != null) {
            throw new InvalidField(field, "appears twice");
        }
        return value;
    }

    private static Problem invalidJson(String flaw) {
        return new Problem(Problem.Code.INVALID_JSON, "The body " + flaw);
    }
}
