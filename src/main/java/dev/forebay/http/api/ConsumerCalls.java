package dev.forebay.http.api;

import dev.forebay.job.ConsumerGroup;
import dev.forebay.job.OutcomeUnknown;
import dev.forebay.redis.client.RedisFault;

/** What the routes about a stream's consumer groups share, on both ports. */
public final class ConsumerCalls {
    public static final String GROUP = "/consumer-groups/:group";

    private ConsumerCalls() {}

    /** Gives the same routes, but with Redis's refusals explained. */
    public static JsonRoutes explained(JsonRoutes routes) {
        return new JsonRoutes(routes.routing(), routes.prefix(), routes.admit(), ConsumerCalls::explain);
    }

    public static String groupOf(Call call) {
        String name = call.query().rawInPath("group");
        if (!ConsumerGroup.NAME.matcher(name).matches()) {
            throw new Problem(
                    Problem.Code.BAD_REQUEST, "A consumer group's name has up to 64 letters, digits, '_', '.' and '-'");
        }
        return name;
    }

    public static Problem unknownGroup() {
        return new Problem(
                Problem.Code.UNKNOWN_GROUP,
                "The stream has no consumer group of this name; a lease or a PUT creates one");
    }

    /** Whatever else an operation here fails with came from Redis. */
    private static Throwable explain(Throwable failure) {
        if (failure instanceof Problem || failure instanceof OutcomeUnknown) {
            return failure;
        }
        RedisFault fault = RedisFault.of(failure);
        if (fault.is("NOGROUP")) {
            return unknownGroup();
        }
        return fault.is("TOOMANYGROUPS")
                ? new Problem(
                        Problem.Code.TOO_MANY_GROUPS, "The stream has as many consumer groups as it may; delete one")
                : new OutcomeUnknown("Redis did not answer, or refused (" + fault.code() + ")");
    }
}
