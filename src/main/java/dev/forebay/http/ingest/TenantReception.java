package dev.forebay.http.ingest;

import dev.forebay.base.Texts;
import dev.forebay.config.SourceConfig;
import dev.forebay.http.api.Problem;
import dev.forebay.http.server.BodyHandling;
import dev.forebay.http.server.Exchange;
import dev.forebay.job.Cost;
import dev.forebay.tenant.TenantNames;
import dev.forebay.tenant.Tenants;
import dev.forebay.tenant.UnusableSecrets;
import dev.forebay.webhook.ReceivedRequest;
import dev.forebay.webhook.request.Delivery;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tenant of a request to a source that has tenants, and then receives it as that tenant's.
 *
 * @param patience how many milliseconds a request waits to learn whether its tenant has just been added
 */
record TenantReception(Tenants tenants, Reception shared, BodyHandling handling, long patience) {
    /** Reads the request, whose path may name no tenant. {@code then} gets its jobs or its refusal, on the event loop. */
    void read(Exchange exchange, String party, @Nullable String tenant, Consumer<Future<ReceivedRequest>> then) {
        if (tenant == null) {
            throw new Problem(
                    Problem.Code.UNKNOWN_TENANT, "This source has tenants, so its path must end in the name of one");
        }
        if (isKnown(tenant)) {
            // Each tenant is a party of its own, so that one which floods leaves the others their shares.
            exchange.chargeTo(party + "/" + tenant);
            exchange.read(
                    handling,
                    (body, sent) -> Optional.ofNullable(receive(tenant, Deliveries.of(exchange, body, sent))),
                    receiving -> then.accept(receiving.orElseGet(() -> receiveIfAdded(exchange, tenant))));
        } else {
            // Anyone can make up names, so all of those share one party, and take no turn with the stores.
            exchange.chargeTo(party);
            exchange.read(
                    new BodyHandling(handling.limit(), Integer.MAX_VALUE, (length, isObject) -> Cost.NONE),
                    (body, sent) -> tenant,
                    name -> then.accept(receiveIfAdded(exchange, name)));
        }
    }

    private boolean isKnown(String tenant) {
        return tenants.has(shared.source().config(), tenant);
    }

    /** Null if this gateway has no such tenant. */
    private @Nullable Future<ReceivedRequest> receive(String tenant, Delivery delivery) {
        SourceConfig own;
        try {
            own = tenants.open(shared.source().config(), tenant);
        } catch (UnusableSecrets unusable) {
            throw new Problem(
                    Problem.Code.TENANT_UNAVAILABLE,
                    "The tenant " + Texts.loggable(tenant, TenantNames.MAX_LENGTH) + " cannot be verified, since "
                            + unusable.getMessage());
        }
        return own == null ? null : shared.forTenant(own).receive(delivery);
    }

    private Future<ReceivedRequest> receiveIfAdded(Exchange exchange, String tenant) {
        Future<Void> caughtUp = tenants.isCutOff() ? Future.failedFuture("cut off") : tenants.catchUp(patience);
        return caughtUp.transform(read -> {
            if (!isKnown(tenant)) {
                throw read.succeeded()
                        ? new Problem(Problem.Code.UNKNOWN_TENANT, "This source has no tenant of this name")
                        : cannotTell();
            }
            Delivery delivery = Deliveries.incoming(exchange).delivery();
            Context loop = Vertx.currentContext();
            return exchange.ticket()
                    .awaitTurn(delivery.body().length, handling.estimate().of(delivery.body().length, false))
                    .compose(turn -> loop.executeBlocking(() -> Optional.ofNullable(receive(tenant, delivery)), false))
                    .compose(receiving -> receiving.orElseThrow(TenantReception::cannotTell));
        });
    }

    /** A sender gives up after a 404, so it gets one only when that is certain. */
    private static Problem cannotTell() {
        return new Problem(
                Problem.Code.TENANT_UNAVAILABLE, "This gateway cannot tell just now whether the tenant exists");
    }
}
