package dev.forebay.config;

import dev.forebay.base.Json;
import dev.forebay.base.Texts;
import dev.forebay.config.sender.Expressions;
import dev.forebay.config.yaml.Setting;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.jq.Jq;
import dev.forebay.queue.Queue;
import dev.forebay.queue.QueueConfig;
import dev.forebay.queue.Queues;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where the events of a source or a topic go.
 *
 * @param options the route's own, over the queue's defaults
 * @param groupsByTenant whether its queue has groups, and its own options name none
 * @param otherwise whether it takes only the events that no other route has
 */
public record RouteConfig(
        Owner owner,
        String id,
        Queue queue,
        Filter filter,
        boolean otherwise,
        @Nullable String jobName,
        JobOptions options,
        boolean groupsByTenant,
        @Nullable Jq optionsFrom,
        @Nullable Jq data) {

    /** The source or the topic that has the route. */
    public record Owner(boolean isTopic, String name) {
        /** The path is {@code sources.<name>.routes} or {@code topics.<name>.routes}. */
        private static Owner of(Setting routes) {
            String path = routes.path();
            return new Owner(path.startsWith("topics."), path.substring(path.indexOf('.') + 1, path.lastIndexOf('.')));
        }

        public String kind() {
            return isTopic ? "topic" : "source";
        }
    }

    static List<RouteConfig> readAll(Setting at, Queues queues) {
        List<RouteConfig> routes = new ArrayList<>();
        Set<String> ids = new HashSet<>();
        if (at.items().isEmpty()) {
            at.reject("must list at least one route, such as `[{ queue: payments }]`");
        }
        for (Setting item : at.items()) {
            String id = item.get("id").text(item.get("queue").requiredText());
            if (!ids.add(id)) {
                item.get("id").reject("must differ between routes; it defaults to the queue's name");
            }
            RouteConfig route = read(Owner.of(at), id, item, queues);
            if (route != null) {
                routes.add(route);
            }
        }
        return List.copyOf(routes);
    }

    private static @Nullable RouteConfig read(Owner owner, String id, Setting at, Queues queues) {
        Queue queue = queues.find(at.get("queue").text(""));
        Filter filter = Filter.read(at);
        boolean otherwise = at.get("otherwise").flag(false);
        String jobName = at.get("jobName").optionalText();
        String flaw = jobName == null ? null : Texts.flaw(jobName, Job.MAX_NAME_LENGTH);
        if (flaw != null) {
            at.get("jobName").reject(flaw);
        }
        JobOptions options = QueueConfig.readOptions(
                at.get("opts"), queue == null ? any -> {} : queue.config().driver()::check);
        Jq optionsFrom = Expressions.readObject(at.get("optsFrom"));
        Jq data = Expressions.readObject(at.get("data"));
        if (queue == null) {
            at.get("queue").reject("names no queue under `queues`");
            return null;
        }
        JobOptions withDefaults = options.over(queue.config().defaults());
        boolean groupsByTenant =
                queue.config().release().groups() != null && !options.names().contains("group");
        return new RouteConfig(
                owner, id, queue, filter, otherwise, jobName, withDefaults, groupsByTenant, optionsFrom, data);
    }

    /** Its options for an event of that tenant, or of none. */
    public JobOptions optionsFor(@Nullable String tenant) {
        return tenant == null || !groupsByTenant
                ? options
                : JobOptions.parse(Json.object().set("group", Json.object().put("id", tenant)))
                        .over(options);
    }

    public boolean hasExpressions() {
        return filter.when() != null || optionsFrom != null || data != null;
    }
}
