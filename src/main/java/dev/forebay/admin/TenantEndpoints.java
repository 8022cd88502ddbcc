package dev.forebay.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.base.Texts;
import dev.forebay.base.Timestamps;
import dev.forebay.config.Config;
import dev.forebay.config.SecretsKey;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.yaml.Secret;
import dev.forebay.http.api.Call;
import dev.forebay.http.api.JsonRoutes;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.Query;
import dev.forebay.http.api.ReplyJson;
import dev.forebay.http.api.Routing;
import dev.forebay.tenant.Keyring;
import dev.forebay.tenant.TenantEditor;
import dev.forebay.tenant.TenantNames;
import dev.forebay.tenant.TenantStatus;
import dev.forebay.tenant.Tenants;
import dev.forebay.tenant.UnusableSecrets;
import dev.forebay.tenant.store.ChangeLog;
import dev.forebay.tenant.store.Sealed;
import dev.forebay.tenant.store.TenantStore;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lists, adds, changes and removes tenants. No reply has a secret. The store is null without Postgres. */
record TenantEndpoints(
        Vertx vertx, Tenants tenants, @Nullable TenantStore storeIfAny, Supplier<Config> config) {
    private static final String OF_SOURCE = "/sources/:source/tenants";
    private static final String ONE = OF_SOURCE + "/:tenant";
    private static final int TENANTS_LISTED = 100;

    void mount(Routing<AdminExchange> routing, String prefix, Runnable requirePostgres) {
        JsonRoutes routes = new JsonRoutes(routing, prefix, route -> {
            if (!config.get().hasTenants()) {
                throw new Problem(
                        Problem.Code.TENANTS_OFF, "No source has tenants; `tenants: true` in a source turns them on");
            }
            requirePostgres.run();
            return null;
        });
        routes.get(OF_SOURCE, this::list, "search", "after", "limit");
        routes.withBody(HttpMethod.POST, OF_SOURCE, this::putMany, "tenants");
        routes.get(ONE, this::show);
        routes.withBody(HttpMethod.PUT, ONE, this::put, "secrets");
        routes.delete(ONE, this::remove);
        routes.post("/tenants/reencrypt", this::reencrypt, "after");
    }

    private Future<ObjectNode> list(Call call) {
        String source = sourceIn(call);
        int limit = call.query().limit(TENANTS_LISTED);
        String text = Objects.requireNonNullElse(call.query().text("search"), "");
        return store().list(source, afterIn(call), text, limit + 1)
                .compose(found -> vertx.executeBlocking(
                        () -> ReplyJson.page(
                                "tenants",
                                found.stream().limit(limit).toList(),
                                this::describe,
                                found.size() > limit
                                        ? cursorOf(found.get(limit - 1).tenant().name())
                                        : null),
                        false));
    }

    private Future<ObjectNode> show(Call call) {
        return store().find(sourceIn(call), tenantIn(call))
                .map(found -> describe(found.orElseThrow(TenantEndpoints::unknown)));
    }

    private Future<ObjectNode> put(Call call) {
        SourceConfig source = configuredIn(call);
        String name = tenantIn(call);
        return save(call, source, () -> TenantBodies.one(source, name, call.body()))
                .map(saved -> describe(saved.get(0)).put("created", saved.get(0).isNew()));
    }

    private Future<ObjectNode> putMany(Call call) {
        SourceConfig source = configuredIn(call);
        return save(call, source, () -> TenantBodies.many(source, call.body())).map(saved -> {
            long created = saved.stream().filter(TenantStore.Stored::isNew).count();
            return Json.object().put("created", created).put("changed", saved.size() - created);
        });
    }

    private Future<List<TenantStore.Stored>> save(
            Call call, SourceConfig source, Callable<Map<String, List<Secret>>> given) {
        return vertx.executeBlocking(given, false)
                .onSuccess(secrets -> call.affected().addIds(secrets.keySet()))
                .compose(secrets -> editor().put(source.name(), secrets));
    }

    private Future<ObjectNode> remove(Call call) {
        String source = sourceIn(call);
        String name = tenantIn(call);
        return editor().remove(source, name).map(wasThere -> {
            if (!wasThere) {
                throw unknown();
            }
            return Json.object().put("source", source).put("tenant", name).put("removed", true);
        });
    }

    private Future<ObjectNode> reencrypt(Call call) {
        String[] after = afterIn(call).split("/", 2);
        return editor().reencrypt(after[0], after.length > 1 ? after[1] : "").map(step -> {
            TenantEditor.Reencrypted done = step.orElseThrow(() -> new Problem(
                    Problem.Code.KEY_NOT_SHARED,
                    "Another gateway lacks the first key of this one's secretsKey. Give it that key, and try again."
                            + " One that has stopped counts for another " + ChangeLog.GONE_AFTER_MILLIS / 1000 + " s"));
            Sealed next = done.next();
            return Json.object()
                    .put("key", SecretsKey.label(done.key().id()))
                    .put("changed", done.changed())
                    .put("unreadable", done.unreadable())
                    .put("more", next != null)
                    .put("next", next == null ? null : cursorOf(next.source() + "/" + next.name()));
        });
    }

    private ObjectNode describe(TenantStore.Stored stored) {
        Sealed tenant = stored.tenant();
        return Json.object()
                .put("source", tenant.source())
                .put("tenant", tenant.name())
                .put("path", "/hooks/" + tenant.source() + "/" + Texts.percentEncoded(tenant.name()))
                .put("createdAt", Timestamps.format(stored.createdAt().toEpochMilli()))
                .put("updatedAt", Timestamps.format(stored.updatedAt().toEpochMilli()))
                .put("key", SecretsKey.label(Keyring.keyIdOf(tenant.secrets())))
                .put("fault", faultOf(tenant));
    }

    private @Nullable String faultOf(Sealed tenant) {
        SourceConfig source = config.get().sources().get(tenant.source());
        if (source == null || !source.hasTenants()) {
            return "its source is not configured with tenants";
        }
        try {
            tenants.keyring().open(source, tenant);
            return null;
        } catch (UnusableSecrets unusable) {
            return unusable.getMessage();
        }
    }

    private TenantStore store() {
        return requireNonNull(storeIfAny);
    }

    private TenantEditor editor() {
        return new TenantEditor(vertx, store(), tenants);
    }

    /** The tenants that a source has left behind can still be read and removed. */
    private String sourceIn(Call call) {
        String name = call.query().textInPath("source");
        TenantStatus status = tenants.status();
        return status != null
                        && status.sources().stream()
                                .anyMatch(known -> known.source().equals(name))
                ? name
                : configuredIn(call).name();
    }

    private SourceConfig configuredIn(Call call) {
        SourceConfig source = config.get().sources().get(call.query().textInPath("source"));
        if (source == null) {
            throw new Problem(Problem.Code.UNKNOWN_SOURCE, "No source of this name is configured");
        } else if (!source.hasTenants()) {
            throw new Problem(
                    Problem.Code.TENANTS_OFF,
                    "The source " + source.name() + " has no tenants; `tenants: true` turns them on");
        }
        return source;
    }

    /** The router would mend bytes that are not UTF-8, and so give a name that the public port never finds. */
    private static String tenantIn(Call call) {
        String path = ((AdminExchange) call.exchange()).request().path().replaceFirst("/$", "");
        String name = TenantNames.decode(path.substring(path.lastIndexOf('/') + 1));
        String flaw = name == null ? "must be UTF-8, percent-encoded" : TenantNames.flaw(name);
        if (flaw != null) {
            throw Query.invalid("tenant", flaw);
        }
        return requireNonNull(name);
    }

    private static String cursorOf(String place) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(place.getBytes(UTF_8));
    }

    private static String afterIn(Call call) {
        String cursor = call.query().text("after");
        try {
            return cursor == null
                    ? ""
                    : Query.storable("after", new String(Base64.getUrlDecoder().decode(cursor), UTF_8));
        } catch (IllegalArgumentException malformed) {
            throw Query.notACursor();
        }
    }

    private static Problem unknown() {
        return new Problem(Problem.Code.UNKNOWN_TENANT, "This source has no tenant of this name");
    }
}
