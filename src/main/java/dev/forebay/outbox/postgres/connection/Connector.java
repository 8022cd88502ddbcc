package dev.forebay.outbox.postgres.connection;

import dev.forebay.config.store.Address;
import dev.forebay.config.store.PostgresConfig;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.stream.Stream;

/** Opens sessions on the primary, which it looks for first where it found it last. */
final class Connector {
    private final Vertx vertx;
    private final ConnectOptions options;
    private final List<Address> hosts;
    private Address latest;

    Connector(Vertx vertx, PostgresConfig config, String applicationName) {
        this.vertx = vertx;
        this.options = new ConnectOptions(config, applicationName);
        this.hosts = config.url().addresses();
        this.latest = hosts.get(0);
    }

    Future<Session> connect() {
        List<Address> inTurn =
                Stream.concat(Stream.of(latest), hosts.stream()).distinct().toList();
        return new PrimarySearch(vertx, options, inTurn).run().map(found -> {
            latest = found.host();
            return found.session();
        });
    }
}
