package dev.forebay.http.api;

import dev.forebay.base.Json;
import dev.forebay.base.Resources;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;

/** The description of both ports. It is kept as YAML for people, and served as JSON for tools. */
public final class OpenApi {
    public static final String PATH = "/openapi.json";

    public static final String JSON = convert();

    private OpenApi() {}

    private static String convert() {
        LoaderOptions options = new LoaderOptions();
        options.setMaxAliasesForCollections(10_000);
        Object document = new Yaml(options).load(Resources.text(OpenApi.class, "openapi.yaml"));
        return Json.MAPPER.valueToTree(document).toString();
    }
}
