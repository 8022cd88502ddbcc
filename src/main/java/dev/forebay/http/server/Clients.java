package dev.forebay.http.server;

import dev.forebay.config.ClientConfig;
import dev.forebay.config.Config;
import dev.forebay.config.yaml.Secret;
import dev.forebay.http.api.Problem;
import dev.forebay.queue.Queue;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;

/** Finds the client that a bearer token belongs to, and checks its rights. */
public final class Clients {
    private volatile Config config;

    public Clients(Config config) {
        this.config = config;
    }

    public void reload(Config reloaded) {
        config = reloaded;
    }

    /** Charges the request to the client whose token it has. Throws a {@link Problem} if there is none. */
    public ClientConfig authenticate(Exchange exchange) {
        String authorization = exchange.request().getHeader(HttpHeaders.AUTHORIZATION);
        if (authorization == null) {
            throw new Problem(Problem.Code.UNAUTHORIZED, "The header Authorization: Bearer <token> is missing");
        }
        for (ClientConfig client : config.clients()) {
            for (Secret token : client.tokens()) {
                if (token.isBearerIn(authorization)) {
                    exchange.chargeTo(client.name());
                    return client;
                }
            }
        }
        throw new Problem(Problem.Code.UNAUTHORIZED, "The Authorization header holds no client's bearer token");
    }

    /** Authenticates the request, and does {@link #queueFor} with the queue in its path. For a GET, {@code read} will do. */
    public Queue admit(Exchange exchange, RoutingContext route, ClientConfig.Right right, String deed) {
        ClientConfig client = authenticate(exchange);
        String name = route.pathParam("queue");
        boolean onlyReads = route.request().method().equals(HttpMethod.GET) && !client.may(right, name);
        return onlyReads
                ? queueFor(client, name, ClientConfig.Right.READ, "read")
                : queueFor(client, name, right, deed);
    }

    /** Authenticates a request whose path names no queue. Throws a {@link Problem} if no queue gives its client the right. */
    public void admitAnywhere(Exchange exchange, ClientConfig.Right right) {
        ClientConfig client = authenticate(exchange);
        if (!client.hasAnywhere(right)) {
            throw new Problem(
                    Problem.Code.FORBIDDEN, "The client " + client.name() + " lacks the right " + right.label());
        }
    }

    /** Throws a {@link Problem} if there is no such queue, or the client lacks the right. */
    public Queue queueFor(ClientConfig client, String name, ClientConfig.Right right, String deed) {
        Queue queue = config.queues().find(name);
        if (queue == null) {
            throw new Problem(Problem.Code.UNKNOWN_QUEUE, "No queue of this name is configured");
        }
        if (!client.may(right, name)) {
            throw new Problem(
                    Problem.Code.FORBIDDEN,
                    "The client " + client.name() + " may not " + deed + " this queue, which needs the right "
                            + right.label());
        }
        return queue;
    }
}
