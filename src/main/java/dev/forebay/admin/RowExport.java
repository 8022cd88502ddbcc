package dev.forebay.admin;

import dev.forebay.http.api.Query;
import dev.forebay.outbox.OutboxRows;
import dev.forebay.outbox.OutboxRows.RowFilter;
import dev.forebay.outbox.OutboxRows.RowKey;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Streams rows as NDJSON, reading each page only when the client has taken the one before. */
record RowExport(OutboxRows browser) {
    private static final int PAGE_ROWS = 500;
    private static final long PAGE_BYTES = 2 << 20;

    Future<Void> send(RoutingContext route) {
        RowQuery given = new RowQuery(new Query(route, RowQuery.filterAnd()));
        Promise<Void> sent = Promise.promise();
        sendFrom(given.after(), given.filter(), route.response(), sent);
        return sent.future();
    }

    private void sendFrom(RowKey after, RowFilter filter, HttpServerResponse response, Promise<Void> sent) {
        browser.list(filter, after, PAGE_ROWS)
                .map(RowExport::firstThatFit)
                .compose(keys -> browser.read(keys)
                        .compose(rows -> write(rows, response))
                        .map(keys))
                .onComplete(
                        keys -> {
                            if (keys.isEmpty()) {
                                response.end().onComplete(sent);
                            } else {
                                sendFrom(keys.get(keys.size() - 1), filter, response, sent);
                            }
                        },
                        sent::fail);
    }

    private static List<RowKey> firstThatFit(List<OutboxRows.Summary> rows) {
        List<RowKey> keys = new ArrayList<>();
        long bytes = 0;
        for (int i = 0; i < rows.size() && bytes < PAGE_BYTES; i++) {
            keys.add(rows.get(i).key());
            bytes += rows.get(i).bytes();
        }
        return keys;
    }

    private static Future<Void> write(List<OutboxRows.Whole> rows, HttpServerResponse response) {
        if (!response.headWritten()) {
            response.setChunked(true).putHeader(HttpHeaders.CONTENT_TYPE, "application/x-ndjson");
        }
        return response.write(rows.stream().map(row -> RowJson.of(row) + "\n").collect(Collectors.joining()));
    }
}
