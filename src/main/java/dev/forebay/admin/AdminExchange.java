package dev.forebay.admin;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.audit.AuditRecord;
import dev.forebay.base.Json;
import dev.forebay.config.AdminConfig.Role;
import dev.forebay.config.AdminConfig.User;
import dev.forebay.config.yaml.Units;
import dev.forebay.http.api.ApiOperation;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.JsonExchange;
import dev.forebay.http.api.Problem;
import dev.forebay.http.api.RequestLog;
import dev.forebay.outbox.OutboxFailure;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request to the admin port, and its reply. The user is null outside the API, where no token is asked for. */
record AdminExchange(HttpServerRequest request, @Nullable User user) implements JsonExchange {
    /** The key under which a routing context has its user. */
    static final String USER = "user";

    AdminExchange(RoutingContext route) {
        this(route.request(), route.get(USER));
    }

    @Override
    public void authorize(ApiOperation operation) {
        if (operation.role() != null) {
            require(operation.role(), "This request");
        }
    }

    /** Throws a {@link Problem} that names what needs the role. */
    void require(Role role, String what) {
        if (!has(role)) {
            String own = user == null
                    ? ""
                    : ", and " + user.name() + " has the role " + user.role().label();
            throw new Problem(Problem.Code.FORBIDDEN, what + " needs the role " + role.label() + own);
        }
    }

    boolean showsPayloads() {
        return has(Role.OPERATOR);
    }

    ObjectNode describeUser() {
        User known = requireNonNull(user);
        return Json.object().put("name", known.name()).put("role", known.role().label());
    }

    @Override
    public AuditRecord.Actor actor() {
        return new AuditRecord.Actor(requireNonNull(user).name(), AuditRecord.Port.ADMIN);
    }

    @Override
    public UUID requestId() {
        return UUID.fromString(request.response().headers().get(RequestLog.ID_HEADER));
    }

    /** The body is JSON whatever its Content-Type says. A route without fields ignores it. */
    @Override
    public void readFields(String[] allowed, Consumer<BodyFields> then) {
        (allowed.length == 0 ? Future.succeededFuture(Buffer.buffer()) : body())
                .compose(body -> {
                    then.accept(new BodyFields(body.getBytes(), allowed));
                    return Future.succeededFuture();
                })
                .onFailure(this::fail);
    }

    @Override
    public void reply(int status, JsonNode json) {
        if (!showsPayloads()) {
            Payloads.withholdFrom(json);
        }
        send(status, "application/json", json.toString());
    }

    void send(int status, String contentType, String body) {
        HttpServerResponse response = request.response().setStatusCode(status);
        response.putHeader(HttpHeaders.CONTENT_TYPE, contentType).end(body);
    }

    @Override
    public void fail(Throwable failure) {
        HttpServerResponse response = request.response();
        if (response.headWritten() || response.closed()) {
            // Only a broken connection tells the client that the reply is incomplete.
            request.connection().close();
        } else {
            Problem problem = failure instanceof OutboxFailure
                    ? new Problem(Problem.Code.UNAVAILABLE, "The outbox is unavailable: " + failure.getMessage())
                    : Problem.of(failure, "The request failed; the gateway's log has the cause");
            // Only a refusal is certain to have changed nothing.
            boolean isInDoubt = !(failure instanceof Problem) && !HttpMethod.GET.equals(request.method());
            response.end((isInDoubt ? problem.inDoubt() : problem).prepare(response));
        }
    }

    @Override
    public boolean isPastWaiting() {
        return request.response().closed();
    }

    private boolean has(Role role) {
        return user != null && user.role().includes(role);
    }

    private Future<Buffer> body() {
        String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        if (request.headers().contains(HttpHeaders.TRANSFER_ENCODING)
                || (length != null && Long.parseLong(length.strip()) > BodyFields.MAX_SIZE)) {
            throw new Problem(
                    Problem.Code.BODY_TOO_LARGE,
                    "The body needs a Content-Length of at most " + Units.describeBytes(BodyFields.MAX_SIZE));
        }
        return request.resume().body();
    }
}
