package dev.forebay.http.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.Progress;
import dev.forebay.outbox.GroupStore;
import dev.forebay.redis.stream.ConsumerGroups;
import java.util.Collection;
import java.util.function.Function;

/** The parts of replies that several endpoints have in common. */
public final class ReplyJson {
    private ReplyJson() {}

    public static ObjectNode of(Progress progress) {
        return Json.object().put("changed", progress.changed()).put("more", progress.more());
    }

    public static ObjectNode of(GroupStore.Summary summary) {
        ObjectNode json = Json.object().put("count", summary.groups()).put("limited", summary.limited());
        ArrayNode largest = json.putArray("largest");
        summary.largest()
                .forEach(size -> largest.addObject()
                        .put("id", size.group())
                        .put("deferred", size.pending())
                        .put("limited", size.limited()));
        return json;
    }

    public static ObjectNode of(ConsumerGroups.Summary group) {
        return Json.object()
                .put("name", group.name())
                .put("lag", group.lag())
                .put("lagSeconds", group.lagMillis() / 1000.0)
                .put("leased", group.leased())
                .put("retrying", group.retrying())
                .put("deadLetters", group.deadLetters());
    }

    public static <T> ArrayNode array(Collection<T> items, Function<T, ObjectNode> describe) {
        return Json.MAPPER.createArrayNode().addAll(items.stream().map(describe).toList());
    }
}
