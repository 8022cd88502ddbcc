package dev.forebay.http.ingest;

import static io.vertx.core.http.HttpMethod.PUT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.base.Texts;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.ConsumerCalls;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Moments;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.Query;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.job.Job;
import dev.forebay.queue.QueueConfig;
import dev.forebay.schedule.Repeat;
import dev.forebay.schedule.Schedulers;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** {@code /v1/queues/{queue}/schedulers}. */
public record SchedulerEndpoint(Schedulers schedulers) {
    private static final int PAGE = 100;
    private static final int LONGEST_ID = 256;
    private static final int LONGEST_PATTERN = 1024;
    private static final Duration LONGEST_INTERVAL = Duration.ofDays(3650);
    private static final Pattern CURSOR = Pattern.compile("[0-9]{1,15}");

    /** The scheduler sets the first three itself, and its jobs pass neither deduplication nor a group's limits. */
    private static final List<String> NOT_IN_TEMPLATE =
            List.of("jobId", "delay", "timestamp", "deduplication", "group");

    public void mount(JsonRoutes admitted) {
        JsonRoutes routes = ConsumerCalls.explained(admitted);
        routes.get("/schedulers", this::list, "after", "limit");
        routes.get("/schedulers/:id", this::find);
        routes.withBody(
                PUT,
                "/schedulers/:id",
                this::upsert,
                "pattern",
                "every",
                "tz",
                "limit",
                "startDate",
                "endDate",
                "immediately",
                "offset",
                "template");
        routes.delete("/schedulers/:id", this::remove);
    }

    private Future<ObjectNode> list(Call call) {
        return schedulers
                .list(
                        call.queue(),
                        call.query().after(CURSOR, "0"),
                        call.query().limit(PAGE))
                .map(page -> ReplyJson.page("schedulers", page.schedulers(), same -> same, page.next()));
    }

    private Future<ObjectNode> find(Call call) {
        return schedulers.find(call.queue(), idOf(call)).map(found -> found.orElseThrow(SchedulerEndpoint::unknown));
    }

    private Future<ObjectNode> remove(Call call) {
        return schedulers.remove(call.queue(), idOf(call)).map(removed -> {
            if (!removed) {
                throw unknown();
            }
            return Json.object().put("id", idOf(call));
        });
    }

    private Future<ObjectNode> upsert(Call call) {
        String id = idOf(call);
        Repeat repeat = repeatIn(call.body());
        Job template = templateIn(call.body().raw("template"), id, call.queue().config());
        return BodyFields.checked(() ->
                        schedulers.upsert(call.queue(), id, repeat, call.body().flag("immediately"), template))
                .map(made -> made.orElseThrow(() -> new Problem(
                        Problem.Code.WRONG_STATE,
                        "A job that has already started has the id that the scheduler or its next job needs")));
    }

    private static Repeat repeatIn(BodyFields body) {
        if (body.has("pattern") == body.has("every")) {
            throw BodyFields.invalid("", "must have either pattern or every");
        } else if (body.flag("immediately") && body.has("startDate")) {
            throw BodyFields.invalid("immediately", "cannot be given together with startDate");
        } else if (body.has("offset") && body.has("pattern")) {
            throw BodyFields.invalid("offset", "is for every, and means nothing for a pattern");
        }
        String given = body.optionalText("tz", 100);
        String tz = given == null ? null : Repeat.zoneNamed(given);
        if (given != null && tz == null) {
            throw BodyFields.invalid("tz", "must name a time zone, such as Europe/Berlin or UTC");
        } else if (body.has("endDate") && dateIn(body, "endDate") <= dateIn(body, "startDate")) {
            throw BodyFields.invalid("endDate", body.has("startDate") ? "must be after startDate" : "has passed");
        }
        return new Repeat(
                body.optionalText("pattern", LONGEST_PATTERN),
                body.duration("every", Duration.ZERO, Duration.ofMillis(1), LONGEST_INTERVAL)
                        .toMillis(),
                tz,
                body.number("limit", 0, 1, Integer.MAX_VALUE),
                dateIn(body, "startDate"),
                dateIn(body, "endDate"),
                body.duration("offset", Duration.ZERO, Duration.ZERO, LONGEST_INTERVAL)
                        .toMillis());
    }

    private static long dateIn(BodyFields body, String name) {
        String given =
                body.has(name) ? Objects.requireNonNullElse(body.raw(name).text(), "") : "0";
        Long time = given.matches("[0-9]{1,14}") ? Long.valueOf(given) : Moments.parseDate(given);
        if (time == null) {
            throw BodyFields.invalid(name, "must be epoch milliseconds, or a time such as 2026-01-02T03:04:05Z");
        }
        return time;
    }

    private static Job templateIn(JsonSpan template, String id, QueueConfig queue) {
        EntryParser.Entry entry = EntryParser.parseTemplate(template.bytes(), id);
        for (String name : entry.options().names()) {
            if (NOT_IN_TEMPLATE.contains(name)) {
                throw BodyFields.invalid("template.opts." + name, "cannot be set for a scheduler's jobs");
            }
        }
        Job job = JobParser.jobOf(entry, queue, 0);
        return job.withOptions(job.options().only(name -> !NOT_IN_TEMPLATE.contains(name)));
    }

    private static String idOf(Call call) {
        String id = call.query().rawInPath("id");
        String flaw = Texts.flaw(id, LONGEST_ID);
        if (flaw != null) {
            throw Query.invalid("The scheduler's id", flaw);
        }
        return id;
    }

    private static Problem unknown() {
        return new Problem(Problem.Code.UNKNOWN_SCHEDULER, "The queue has no scheduler of this id");
    }
}
