package dev.forebay.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import dev.forebay.routing.RequestVariables;
import io.vertx.core.MultiMap;
import org.jspecify.annotations.Nullable;

/** A request's headers and query as an expression sees them: as in an envelope, without credentials. */
public final class VisibleRequest implements RequestVariables {
    private static final HeaderFilter OF_PRODUCERS = new HeaderFilter();

    private final HeaderFilter filter;
    private final MultiMap headers;
    private final @Nullable String query;

    VisibleRequest(HeaderFilter filter, MultiMap headers, @Nullable String query) {
        this.filter = filter;
        this.headers = headers;
        this.query = query;
    }

    public static VisibleRequest ofProducer(MultiMap headers, @Nullable String query) {
        return new VisibleRequest(OF_PRODUCERS, headers, query);
    }

    @Override
    public JsonNode headers() {
        return Json.MAPPER.valueToTree(filter.keep(headers, query));
    }

    @Override
    public JsonNode query() {
        return Json.tree(new String(PayloadWriter.queryOf(query).toJson(), UTF_8));
    }
}
