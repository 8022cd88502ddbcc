package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.forebay.base.Json;
import dev.forebay.config.sender.Presets;
import dev.forebay.config.sender.Providers;
import dev.forebay.config.yaml.ConfigException;
import dev.forebay.queue.QueueType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keeps config/forebay.schema.json in step with the loader, which lists what it takes when it meets a stranger. */
class ConfigSchemaTest {
    private static final String STRANGER = "stranger";

    private static final JsonNode SCHEMA = Json.tree(read(Path.of("config/forebay.schema.json")));
    private static final JsonSchema VALIDATOR =
            JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012).getSchema(SCHEMA);

    /** Each place in a file, by its path, with every schema that applies there. */
    private static final Map<List<String>, List<JsonNode>> PLACES = new LinkedHashMap<>();

    @BeforeAll
    static void findPlaces() {
        visit(List.of(), SCHEMA);
    }

    @Test
    void theSchemaHasTheLoadersKeysAtEveryPlace() {
        assertThat(PLACES).containsKey(List.of("sources", "any", "routes", "opts", "backoff", "jitter"));
        PLACES.forEach((path, schemas) -> assertThat(schemas.stream()
                        .flatMap(schema -> schema.path("properties").propertyStream())
                        .map(Map.Entry::getKey))
                .as("the schema's keys at %s", path)
                .hasSameElementsAs(offered(path, Json.object().put(STRANGER, 1), STRANGER + " \\(.*here are ")));
    }

    @Test
    void theSchemaHasTheLoadersChoicesAtEveryPlace() {
        PLACES.forEach((path, schemas) -> assertThat(schemas.stream()
                        .flatMap(schema -> schema.path("enum").valueStream())
                        .map(JsonNode::asText))
                .as("the schema's choices at %s", path)
                .hasSameElementsAs(offered(path, TextNode.valueOf(STRANGER), "must be one of ")));
    }

    @Test
    void theRepositorysOwnFilesAreValid() throws IOException {
        List<Path> files = new ArrayList<>();
        for (String folder : List.of("config", "load-tests/faults", "load-tests/lib")) {
            try (Stream<Path> entries = Files.walk(Path.of(folder))) {
                entries.filter(file ->
                                file.toString().endsWith(".yaml") && read(file).contains("\nqueues:"))
                        .forEach(files::add);
            }
        }
        assertThat(files).contains(Path.of("config/dev.yaml"), Path.of("load-tests/lib/speed/forebay.yaml"));
        for (Path file : files) {
            // The load tests add the outbox that they are about to try.
            String outbox =
                    file.startsWith("load-tests") && !read(file).contains("\npostgres:") ? "disk: { path: d }" : "";
            assertThat(VALIDATOR.validate(read(file) + outbox, InputFormat.YAML))
                    .as("%s", file)
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | server: { port: "${PORT:-1}", maxBodySize: 1.5MB, idleTimeout: 2m }
            true  | sources: { s: { provider: stripe, secrets: 123, dedup: false, routes: { queue: q } } }
            true  | clients: { c: { tokens: [t], produce: q } }
            true  | server: { maxBodySize: 4.2 MiB, idleTimeout: 5min, maxConnections: "1_000", accessLog: "Yes" }
            true  | redis: { forgetAbove: Never }
            true  | sources: { s: { provider: stripe, secrets: s, tolerance: "off", routes: { queue: q } } }
            true  | topics: { t: { routes: { queue: q, opts: { attempts: "3", removeOnFail: "true" } } } }
            false | server: { idleTimeout: 6 months }
            false | server: { port: 70000 }
            false | server: { idleTimeout: 30 }
            false | redis: { spillAbove: 85 }
            false | sources: { s: { provider: none } }
            false | sources: { s: { provider: none, routes: [{ queue: q, opts: { jobId: same } }] } }
            false | clients: { c: { tokens: [t], prduce: [q] } }
            """)
    void theSchemaAndTheLoaderAgree(boolean valid, String settings) {
        String yaml = settings + "\nqueues: { q: }\npostgres: { url: 'postgres://localhost/forebay' }";

        assertThat(mistakesIn(yaml).isEmpty()).as("the loader takes it").isEqualTo(valid);
        assertThat(VALIDATOR.validate(yaml, InputFormat.YAML).isEmpty())
                .as("the schema takes it")
                .isEqualTo(valid);
    }

    /** A list's items share its path, since the loader takes a single value for a list of one. */
    private static void visit(List<String> path, JsonNode schema) {
        if (!schema.isObject()) {
            return;
        }
        PLACES.computeIfAbsent(path, first -> new ArrayList<>()).add(schema);
        if (schema.has("$ref")) {
            visit(path, SCHEMA.requiredAt(schema.get("$ref").asText().substring(1)));
        }
        schema.path("anyOf").forEach(choice -> visit(path, choice));
        visit(path, schema.path("items"));
        visit(under(path, "any"), schema.path("additionalProperties"));
        schema.path("properties").forEachEntry((key, value) -> visit(under(path, key), value));
    }

    private static List<String> under(List<String> path, String key) {
        return Stream.concat(path.stream(), Stream.of(key)).toList();
    }

    /** What the loader lists when it finds the value at the path. That depends on a source's provider and a queue's type. */
    private static Set<String> offered(List<String> path, JsonNode value, String lead) {
        Set<String> offered = new TreeSet<>();
        boolean inSource = path.size() > 1 && path.get(0).equals("sources") && !path.contains("routes");
        List<QueueType> types = QueueTypes.ALL.stream()
                .filter(any -> !Collections.disjoint(path, any.settings()))
                .toList();
        for (String provider : inSource
                ? Stream.concat(Presets.NAMES.stream(), Providers.GENERIC.stream())
                        .toList()
                : List.of("none")) {
            for (QueueType type : types.isEmpty() ? QueueTypes.ALL.subList(0, 1) : types) {
                ObjectNode file = Json.object();
                file.withObject("/redis").put("mode", "sentinel");
                file.withObject("/queues/any/redis").put("mode", "sentinel");
                file.withObject("/queues/any").put("type", type.label());
                file.withObject("/sources/any").put("provider", provider);
                if (path.contains("providers")) {
                    file.withObject("/providers/any/verify/signature/timestamp").put("prefix", "t=");
                }
                place(file, path, value);
                for (String mistake : mistakesIn(file.toString())) {
                    String[] parts = mistake.replace("[0]", "").split(lead, 2);
                    if (parts.length == 2
                            && parts[0].matches(Pattern.quote(String.join(".", path)) + "(\\.| \\(.*)?")) {
                        offered.addAll(List.of(parts[1].split(", ", -1)));
                    }
                }
            }
        }
        return offered;
    }

    private static void place(ObjectNode file, List<String> path, JsonNode value) {
        if (value instanceof ObjectNode entries) {
            (path.isEmpty() ? file : objectAt(file, path)).setAll(entries);
        } else if (!path.isEmpty()) {
            objectAt(file, path.subList(0, path.size() - 1)).set(path.get(path.size() - 1), value);
        }
    }

    private static ObjectNode objectAt(ObjectNode file, List<String> path) {
        ObjectNode at = file;
        for (String key : path) {
            at = at.get(key) instanceof ObjectNode existing ? existing : at.putObject(key);
        }
        return at;
    }

    private static List<String> mistakesIn(String yaml) {
        try {
            Configs.load(yaml, Map.of());
            return List.of();
        } catch (ConfigException faulty) {
            return faulty.mistakes();
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
