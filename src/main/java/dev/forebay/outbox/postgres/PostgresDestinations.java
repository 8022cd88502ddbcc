package dev.forebay.outbox.postgres;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.forebay.base.Json;
import dev.forebay.job.JobIds;
import dev.forebay.outbox.Backlog;
import dev.forebay.outbox.DestinationStore;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

record PostgresDestinations(PostgresOutbox outbox) implements DestinationStore {
    @Override
    public Future<Server> recall(String address) {
        return outbox.run("destinations/recall-server", address, JobIds.fresh(System.currentTimeMillis()))
                .map(Values::only)
                .map(row -> new Server(List.of(row.getArrayOfStrings("ids")), row.getBoolean("is_confirmed")));
    }

    @Override
    public Future<Void> confirm(String address, List<String> ids) {
        return outbox.run("destinations/confirm-server", address, ids.toArray(String[]::new))
                .mapEmpty();
    }

    @Override
    public Future<Map<String, List<Claim>>> claim(List<Wanted> wanted) {
        ArrayNode json = Json.MAPPER.createArrayNode();
        wanted.forEach(one -> json.addObject()
                .put("queue", one.queue())
                .put("target", one.target())
                .put("address", one.address())
                .putPOJO("servers", one.servers()));
        return outbox.run("destinations/claim", json.toString())
                .map(rows -> rows.stream()
                        .collect(Collectors.groupingBy(
                                row -> row.getString("queue"),
                                Collectors.mapping(PostgresDestinations::claimOf, Collectors.toList()))));
    }

    private static Claim claimOf(Row row) {
        String key = Backlog.keyOf(row.getString("queue"), row.getInteger("number"));
        return new Claim(key, row.getString("server"), row.getString("target"), row.getString("address"));
    }
}
