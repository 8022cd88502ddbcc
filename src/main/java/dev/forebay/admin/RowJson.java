package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.job.JobOptions;
import dev.forebay.outbox.OutboxRows;

/** A row as the API shows it. */
final class RowJson {
    private RowJson() {}

    static ObjectNode of(OutboxRows.Summary row) {
        return Json.object()
                .put("queue", row.key().queue())
                .put("seq", row.key().seq())
                .put("state", row.state().label())
                .put("reason", row.reason())
                .put("id", row.id())
                .put("name", row.name())
                .put("bytes", row.bytes())
                .put("arrivedAt", row.arrivedAt().toString())
                .put("inDoubt", row.inDoubt());
    }

    /** The data is a string, so that no reader's parser rounds its numbers. */
    static ObjectNode of(OutboxRows.Whole row) {
        ObjectNode json = of(row.summary());
        json.set("opts", JobOptions.restore(row.options()).toTree());
        if (row.error() != null) {
            json.put("error", row.error());
        }
        return json.put("data", row.data());
    }
}
