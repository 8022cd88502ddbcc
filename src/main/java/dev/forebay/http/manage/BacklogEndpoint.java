package dev.forebay.http.manage;

import static io.vertx.core.http.HttpMethod.POST;
import static io.vertx.core.http.HttpMethod.PUT;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.Texts;
import dev.forebay.config.yaml.Rate;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.Query;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.JobPage;
import dev.forebay.manage.GroupManager;
import dev.forebay.manage.JobBrowser;
import dev.forebay.manage.JobManager;
import dev.forebay.outbox.GroupStore;
import dev.forebay.queue.Feature;
import dev.forebay.queue.GroupSlots;
import dev.forebay.queue.GroupsConfig;
import dev.forebay.queue.Queue;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Lists, counts and retries a queue's jobs, and limits its groups. */
public record BacklogEndpoint(JobManager jobs, JobBrowser browser, GroupManager groups) {
    private static final int PAGE = 100;
    private static final Duration LONGEST_HOLD = Duration.ofDays(30);

    public void mount(JsonRoutes routes) {
        routes.get("/jobs", call -> list(call, null), "state", "after", "limit");
        routes.get("/counts", this::count);
        routes.withBody(POST, "/retry", this::retry, "name");
        routes.get("/groups", this::listGroups, "limit");
        routes.get("/groups/:group", this::describeGroup);
        routes.get("/groups/:group/jobs", call -> list(call, groupOf(call)), "state", "after", "limit");
        routes.withBody(
                PUT, "/groups/:group/rate-limit", call -> setRate(call, rateIn(call.body())), "max", "duration");
        routes.delete("/groups/:group/rate-limit", call -> setRate(call, null));
        routes.withBody(
                PUT,
                "/groups/:group/concurrency",
                call -> setConcurrency(call, concurrencyIn(call.body())),
                "concurrency");
        routes.delete("/groups/:group/concurrency", call -> setConcurrency(call, null));
        routes.withBody(POST, "/groups/:group/hold", this::hold, "duration");
        routes.delete("/groups/:group/hold", call -> change(call, groups::endHold));
    }

    private Future<ObjectNode> list(Call call, @Nullable String group) {
        Query query = call.query();
        JobPage.State state =
                Objects.requireNonNullElse(query.choice("state", JobPage.State.values()), JobPage.State.WAITING);
        boolean hasGroups = call.queue().config().release().groups() != null;
        String after = query.after(JobBrowser.CURSOR, JobBrowser.FIRST_PAGE);
        return browser.list(call.queue(), state, group, after, query.limit(PAGE))
                .map(page -> ReplyJson.page("jobs", page.jobs(), job -> describe(job, hasGroups), page.next()));
    }

    private Future<ObjectNode> count(Call call) {
        return browser.count(call.queueWith(Feature.REORDERING), null).map(counts -> add(Json.object(), counts));
    }

    private Future<ObjectNode> retry(Call call) {
        return jobs.retryFailed(call.queueWith(Feature.RETRIES), call.body().optionalText("name", Job.MAX_NAME_LENGTH))
                .map(call::report);
    }

    private Future<ObjectNode> listGroups(Call call) {
        return groups.summarize(withGroups(call.queue()), call.query().limit(PAGE))
                .map(ReplyJson::of);
    }

    private Future<ObjectNode> describeGroup(Call call) {
        String group = groupOf(call);
        Queue queue = call.queue();
        return groups.limitOf(queue, group)
                .compose(limit -> browser.count(queue, group).compose(counts -> {
                    Future<GroupSlots> slots = limit.concurrency() == null
                            ? Future.succeededFuture(GroupSlots.none(group))
                            : groups.slotsOf(queue, group);
                    return slots.map(taken -> {
                        boolean waits = counts.waiting().values().stream().anyMatch(ready -> ready.inOutbox() > 0);
                        GroupStore.Wait wait = GroupStore.Wait.of(
                                taken, limit.concurrency(), limit.heldUntil() != null, limit.isOutOfRate());
                        ObjectNode json = add(describe(queue, group, limit), counts);
                        return ReplyJson.addSlots(
                                json, taken, limit.concurrency(), waits || taken.hasFailed() ? wait : null);
                    });
                }));
    }

    private Future<ObjectNode> setRate(Call call, @Nullable Rate rate) {
        return change(call, (queue, group) -> groups.setRate(queue, group, rate));
    }

    private Future<ObjectNode> setConcurrency(Call call, @Nullable Integer concurrency) {
        return change(call, (queue, group) -> groups.setConcurrency(queue, group, concurrency));
    }

    private Future<ObjectNode> hold(Call call) {
        Duration duration = holdIn(call.body());
        return change(call, (queue, group) -> groups.hold(queue, group, duration));
    }

    private static Future<ObjectNode> change(Call call, BiFunction<Queue, String, Future<GroupStore.Limit>> change) {
        String group = groupOf(call);
        return change.apply(call.queue(), group).map(limit -> describe(call.queue(), group, limit));
    }

    private static int concurrencyIn(BodyFields body) {
        return (int) body.require("concurrency").number("concurrency", 1, 1, GroupsConfig.MAX_CONCURRENCY);
    }

    private static Duration holdIn(BodyFields body) {
        return body.require("duration").duration("duration", Duration.ZERO, Duration.ofMillis(1), LONGEST_HOLD);
    }

    private static Rate rateIn(BodyFields body) {
        return new Rate(
                body.require("max").number("max", 1, 1, Rate.MOST),
                body.duration("duration", Duration.ofSeconds(1), Duration.ofMillis(1), Rate.LONGEST));
    }

    private static Queue withGroups(Queue queue) {
        if (queue.config().release().groups() == null) {
            throw new Problem(Problem.Code.UNSUPPORTED, "This request is for a queue with `groups`");
        }
        return queue;
    }

    private static String groupOf(Call call) {
        withGroups(call.queue());
        String group = call.query().rawInPath("group");
        String flaw = Texts.flaw(group, JobOptions.MAX_GROUP_LENGTH);
        if (flaw != null) {
            throw new Problem(Problem.Code.BAD_REQUEST, "The group's id " + flaw);
        }
        return group;
    }

    private static ObjectNode describe(JobPage.Entry job, boolean withGroup) {
        ObjectNode json = Json.object()
                .put("id", job.id())
                .put("name", job.name())
                .put("priority", job.priority())
                .put("timestamp", job.timestamp())
                .put("store", job.inOutbox() ? "outbox" : "redis")
                .put("reason", job.reason());
        return withGroup ? json.put("group", job.group()) : json;
    }

    private static ObjectNode describe(Queue queue, String group, GroupStore.Limit limit) {
        GroupsConfig configured = requireNonNull(queue.config().release().groups());
        ObjectNode json = Json.object()
                .put("id", group)
                .put("heldUntil", Objects.toString(limit.heldUntil(), null))
                .put("concurrency", limit.concurrency())
                .put("onFailure", configured.of(group).onFailure().label())
                .putNull("rateLimit");
        Rate rate = limit.rate();
        if (rate != null) {
            json.putObject("rateLimit")
                    .put("max", rate.max())
                    .put("duration", rate.duration().toMillis());
        }
        return json;
    }

    private static ObjectNode add(ObjectNode json, JobBrowser.Counts counts) {
        long waiting = counts.waiting().values().stream()
                .mapToLong(ready -> ready.inRedis() + ready.inOutbox())
                .sum();
        json.put("waiting", waiting).put("active", counts.active()).put("delayed", counts.delayed());
        counts.others().forEach(json::put);
        json.put("exact", counts.whole());
        ArrayNode priorities = json.putArray("priorities");
        counts.waiting()
                .forEach((priority, ready) -> priorities
                        .addObject()
                        .put("priority", priority)
                        .put("waiting", ready.inRedis() + ready.inOutbox())
                        .put("deferred", ready.inOutbox()));
        return json;
    }
}
