package dev.forebay.redis.topology;

import dev.forebay.config.store.Address;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.config.store.SentinelConfig;
import dev.forebay.redis.client.CommandSender;
import dev.forebay.redis.client.Endpoint;
import dev.forebay.redis.client.RedisFault;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;

/** Asks a Sentinel for the primary. */
record SentinelQuery(RedisConfig config, SentinelConfig sentinel) implements Topology.Query {
    @Override
    public Endpoint endpointOf(Address contactPoint) {
        return new Endpoint(contactPoint, config.tls(), sentinel.user(), sentinel.password(), 0);
    }

    @Override
    public Future<Topology> ask(CommandSender connection, Address contactPoint) {
        return connection
                .send(Command.SENTINEL, "GET-MASTER-ADDR-BY-NAME", sentinel.master())
                .compose(reply -> reply == null
                        ? new RedisFault("ERR", "the Sentinel knows no master named " + sentinel.master()).asFailure()
                        : Future.succeededFuture(Topology.ofOne(new Address(
                                reply.get(0).toString(), reply.get(1).toInteger()))));
    }

    /** Short, since a primary that has been replaced goes on taking writes for seconds, and then loses them. */
    @Override
    public long intervalMillis() {
        return 100;
    }
}
