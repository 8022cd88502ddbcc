package dev.forebay.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.base.Json;
import dev.forebay.routing.RequestVariables;
import io.vertx.core.MultiMap;
import org.jspecify.annotations.Nullable;

/** A request's headers and query as an expression sees them: as in an envelope, without credentials. */
public record VisibleRequest(
        HeaderFilter filter, MultiMap sentHeaders, @Nullable String sentQuery) implements RequestVariables {
    private static final HeaderFilter OF_PRODUCERS = new HeaderFilter();

    public static VisibleRequest ofProducer(MultiMap headers, @Nullable String query) {
        return new VisibleRequest(OF_PRODUCERS, headers, query);
    }

    @Override
    public JsonNode headers() {
        return Json.MAPPER.valueToTree(filter.keep(sentHeaders, sentQuery));
    }

    @Override
    public JsonNode query() {
        return Json.tree(new String(PayloadWriter.queryOf(sentQuery).toJson(), UTF_8));
    }
}
