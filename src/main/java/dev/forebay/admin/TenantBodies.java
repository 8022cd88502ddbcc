package dev.forebay.admin;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Texts;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.sender.AuthMethod;
import dev.forebay.config.yaml.Secret;
import dev.forebay.http.api.BodyFields;
import dev.forebay.tenant.TenantNames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads what an operator gives for tenants. Each reader throws a {@link Problem} that names the field, and quotes no secret. */
final class TenantBodies {
    static final int MOST_TENANTS = 1000;

    /** Each is tried on every request. */
    private static final int MOST_SECRETS = 8;

    private static final int LONGEST_SECRET = 4096;

    private TenantBodies() {}

    /** Checking a public key is slow, so this is not for an event loop, and neither is {@link #many}. */
    static Map<String, List<Secret>> one(SourceConfig source, String name, BodyFields body) {
        return Map.of(name, secretsIn(body.require("secrets").only("secrets").get("secrets"), "secrets", source));
    }

    static Map<String, List<Secret>> many(SourceConfig source, BodyFields body) {
        JsonNode given = body.require("tenants").only("tenants").get("tenants");
        if (!given.isArray() || given.size() > MOST_TENANTS) {
            throw BodyFields.invalid("tenants", "must be an array of up to " + MOST_TENANTS + " objects");
        }
        Map<String, List<Secret>> tenants = new LinkedHashMap<>();
        for (JsonNode item : given) {
            String field = "tenants[" + tenants.size() + "]";
            if (item.size() != 2 || !item.path("tenant").isTextual() || !item.has("secrets")) {
                throw BodyFields.invalid(
                        field, "must be an object with a string `tenant`, its `secrets`, and nothing else");
            }
            String name = item.get("tenant").textValue();
            String flaw = tenants.containsKey(name) ? "is given more than once" : TenantNames.flaw(name);
            if (flaw != null) {
                throw BodyFields.invalid(field + ".tenant", flaw);
            }
            tenants.put(name, secretsIn(item.get("secrets"), field + ".secrets", source));
        }
        return tenants;
    }

    /** As in the configuration, a single one counts as a list, and space around each is dropped. */
    private static List<Secret> secretsIn(JsonNode given, String field, SourceConfig source) {
        List<JsonNode> items = given.isArray() ? given.valueStream().toList() : List.of(given);
        if (items.isEmpty() || items.size() > MOST_SECRETS) {
            throw BodyFields.invalid(field, "must be an array of 1 to " + MOST_SECRETS + " strings");
        }
        AuthMethod.Flaws refuse = (index, flaw) -> {
            throw BodyFields.invalid(given.isArray() ? field + "[" + index + "]" : field, flaw);
        };
        List<Secret> secrets = new ArrayList<>();
        for (JsonNode item : items) {
            String text = item.asText().strip();
            String flaw = item.isTextual() ? Texts.flaw(text, LONGEST_SECRET) : "must be a string";
            if (flaw != null) {
                refuse.note(secrets.size(), flaw);
            }
            secrets.add(new Secret(text));
        }
        AuthMethod.withSecrets(source.authMethods(), secrets, refuse);
        return secrets;
    }
}
