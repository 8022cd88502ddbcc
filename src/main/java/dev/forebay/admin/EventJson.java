package dev.forebay.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.base.Timestamps;
import dev.forebay.body.Form;
import dev.forebay.history.operate.Eraser;
import dev.forebay.history.operate.Search;
import dev.forebay.history.store.Gap;
import dev.forebay.history.store.Head;
import dev.forebay.history.store.JobLink;
import dev.forebay.history.store.StoredEvent;
import dev.forebay.history.store.Summary;
import dev.forebay.http.api.ReplyJson;

/** History, as the admin API gives it. */
final class EventJson {
    private EventJson() {}

    static ObjectNode of(StoredEvent stored) {
        Summary event = stored.summary();
        return Json.object()
                .put("ref", event.ref().toString())
                .put("kind", event.isTopic() ? "topic" : "webhook")
                .put("source", event.source())
                .put("tenant", event.tenant())
                .put("id", event.id())
                .put("type", event.type())
                .put("receivedAt", Timestamps.format(event.ref().receivedAt()))
                .put("outcome", event.outcome().label())
                .put("refusal", event.refusal())
                .put("bytes", stored.bytes())
                .set("jobs", ReplyJson.array(event.jobs(), EventJson::of));
    }

    /** It reads the body, so it is not for an event loop. */
    static ObjectNode of(Search.Whole whole) {
        Head head = whole.content().head();
        ObjectNode json = of(whole.event())
                .set(
                        "jobs",
                        ReplyJson.array(
                                whole.jobs(),
                                job -> of(job.link()).put("state", job.state()).setAll(job.details())));
        json.put("detail", head.refused() == null ? null : head.refused().detail())
                .put("redacted", head.redacted());
        if (head.method() != null) {
            json.put("method", head.method());
        }
        json.set("headers", Json.MAPPER.valueToTree(head.headers()));
        json.putRawValue("query", Json.raw(Form.ofQuery(head.query()).toJson()));
        byte[] body = whole.content().body();
        if (body == null) {
            return json;
        }
        byte[] parsed = head.published() != null
                ? body
                : whole.content().delivery(whole.event().ref()).read().json();
        // A reply that nests too deeply is of no use to its reader.
        if (parsed != null && Json.isValue(JsonSpan.arrayOf(parsed))) {
            json.putRawValue("body", Json.raw(parsed));
        }
        return Json.isUtf8(body) ? json.put("rawBody", new String(body, UTF_8)) : json.put("rawBodyBase64", body);
    }

    static ObjectNode of(Gap gap) {
        return Json.object()
                .put("source", gap.source())
                .put("reason", gap.cause().label())
                .put("since", Timestamps.format(gap.since()))
                .put("until", gap.until() == null ? null : Timestamps.format(gap.until()))
                .put("count", gap.count());
    }

    static ObjectNode of(Eraser.Unreached job) {
        return Json.object()
                .put("ref", job.event().toString())
                .put("queue", job.job().queue())
                .put("id", job.job().id())
                .put("reason", job.obstacle().label());
    }

    private static ObjectNode of(JobLink job) {
        ObjectNode json = Json.object()
                .put("queue", job.queue())
                .put("route", job.route())
                .put("id", job.id())
                .put("status", job.status());
        if (job.reason() != null) {
            json.put("reason", job.reason());
        }
        return job.replayedAt() == 0 ? json : json.put("replayedAt", Timestamps.format(job.replayedAt()));
    }
}
