package dev.forebay.routing;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** What all events of a request share. Only an expression asks for it. */
public interface RequestVariables {
    /** Variables that have been read once and for all. */
    record Read(JsonNode headers, JsonNode query, @Nullable String tenant) implements RequestVariables {}

    JsonNode headers();

    JsonNode query();

    /** Null unless the request is for a source with tenants. */
    default @Nullable String tenant() {
        return null;
    }

    /** Reads them once and for all, as those of this tenant. */
    default RequestVariables readFor(@Nullable String owner) {
        return new Read(headers(), query(), owner);
    }
}
