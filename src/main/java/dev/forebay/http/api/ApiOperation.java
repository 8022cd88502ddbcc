package dev.forebay.http.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import dev.forebay.config.AdminConfig.Role;
import io.vertx.core.http.HttpMethod;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the OpenAPI document says of a route's access. Where it says nothing, the route needs an admin and is audited.
 *
 * @param role the least that may use it on the admin port, or null if it is open to anyone
 * @param isAudited true of all but a GET, unless the operation has {@code x-audit: false}
 */
public record ApiOperation(String id, @Nullable Role role, boolean isAudited) {
    private static final Map<String, ApiOperation> BY_ROUTE = readAll();

    /** The path has its parameters in either the router's form or the document's, and under any names. */
    public static ApiOperation of(HttpMethod method, String path) {
        String verb = method.equals(HttpMethod.HEAD) ? "GET" : method.name();
        return BY_ROUTE.getOrDefault(
                keyOf(verb, path), new ApiOperation(verb + " " + path, Role.ADMIN, !verb.equals("GET")));
    }

    private static Map<String, ApiOperation> readAll() {
        Map<String, ApiOperation> all = new HashMap<>();
        Json.tree(OpenApi.JSON)
                .get("paths")
                .forEachEntry((path, item) -> item.forEachEntry((method, operation) -> {
                    if (operation.has("operationId")) {
                        boolean isAudited = !method.equals("get")
                                && operation.path("x-audit").asBoolean(true);
                        all.put(
                                keyOf(method, path),
                                new ApiOperation(
                                        operation.get("operationId").asText(),
                                        roleIn(operation.path("security")),
                                        isAudited));
                    }
                }));
        return Map.copyOf(all);
    }

    private static @Nullable Role roleIn(JsonNode security) {
        String named = security.at("/0/adminToken/0").asText();
        return security.isArray() && security.isEmpty()
                ? null
                : Stream.of(Role.values())
                        .filter(role -> role.label().equals(named))
                        .findFirst()
                        .orElse(Role.ADMIN);
    }

    private static String keyOf(String method, String path) {
        return method.toUpperCase(Locale.ROOT) + " " + path.replaceAll(":\\w+|\\{\\w+}", "*");
    }
}
