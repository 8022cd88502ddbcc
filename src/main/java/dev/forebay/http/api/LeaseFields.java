package dev.forebay.http.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.redis.Settlement;
import dev.forebay.redis.stream.StreamDriver;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** What the requests and replies of a queue's workers and a stream's consumers have in common. */
public final class LeaseFields {
    private static final int LONGEST_TEXT = 4096;

    private LeaseFields() {}

    public static int most(Call call) {
        return (int) call.body().number("max", 1, 1, Settlement.MOST_RECEIPTS);
    }

    public static Duration longestWait(Call call) {
        return call.body().duration("wait", Duration.ZERO, Duration.ZERO, Query.LONGEST_WAIT);
    }

    /** A route has already refused the fields that its action does not take. */
    public static Settlement settlement(BodyFields body, Settlement.Action action, Pattern receipt) {
        boolean extending = action == Settlement.Action.EXTEND;
        return new Settlement(
                body.texts("receipts", Settlement.MOST_RECEIPTS, receipt, "a receipt from a lease"),
                action,
                body.raw(extending ? "progress" : "result").bytes(),
                body.mended(extending ? "log" : "error", LONGEST_TEXT),
                body.has("delay")
                        ? body.duration("delay", Duration.ZERO, Duration.ZERO, StreamDriver.LONGEST_DELAY)
                        : null);
    }

    public static ObjectNode settled(int receipts, List<String> stale) {
        return Json.object().put("changed", receipts - stale.size()).set("stale", Json.MAPPER.valueToTree(stale));
    }
}
