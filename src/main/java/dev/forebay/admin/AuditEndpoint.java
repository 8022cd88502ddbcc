package dev.forebay.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.audit.Audit;
import dev.forebay.audit.AuditRecord;
import dev.forebay.base.Clock;
import dev.forebay.history.store.Ref;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Query;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.outbox.AuditStore;
import dev.forebay.outbox.AuditStore.Filter;
import io.vertx.core.Future;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Lists who changed what. */
record AuditEndpoint(Audit audit, AuditStore store, Clock clock) {
    private static final int RECORDS_LISTED = 100;

    void mount(JsonRoutes routes) {
        routes.get("/audit", this::list, "who", "action", "queue", "id", "ref", "since", "until", "after", "limit");
    }

    private Future<ObjectNode> list(Call call) {
        Filter filter = filterOf(call.query());
        int limit = call.query().limit(RECORDS_LISTED);
        return audit.catchUp()
                .compose(unwritten -> store.list(filter, limit).map(page -> {
                    List<AuditStore.Entry> found = page.entries();
                    String next =
                            page.more() ? found.get(found.size() - 1).ref().toString() : null;
                    return ReplyJson.page("records", found, entry -> AuditRecord.read(entry.json()), next)
                            .put("unwritten", unwritten);
                }));
    }

    private Filter filterOf(Query query) {
        UUID since = boundOr(query, "since", Filter.ALL.above());
        UUID until = boundOr(query, "until", Filter.ALL.below());
        if (since.compareTo(until) > 0) {
            throw Query.invalid("since", "must not be later than until");
        }
        UUID ref = requestIn(query, "ref", "must be a reply's Forebay-Request-Id");
        UUID after = requestIn(query, "after", "must be the value of next in an earlier reply");
        return new Filter(
                ref == null ? null : ref.toString(),
                query.text("who"),
                query.text("action"),
                query.text("queue"),
                query.text("id"),
                Collections.max(List.of(since, audit.oldestKept())),
                after == null ? until : Collections.min(List.of(until, after)));
    }

    private UUID boundOr(Query query, String name, UUID fallback) {
        Long time = Query.moment(name, query.text(name), clock.epochMillis());
        return time == null ? fallback : AuditStore.boundAt(time);
    }

    private static @Nullable UUID requestIn(Query query, String name, String expected) {
        String text = query.text(name);
        Ref ref = text == null ? null : Ref.parse(text.strip());
        if (text != null && ref == null) {
            throw Query.invalid(name, expected);
        }
        return ref == null ? null : ref.request();
    }
}
