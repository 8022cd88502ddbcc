package dev.forebay.outbox.postgres.connection;

import dev.forebay.config.store.Address;
import dev.forebay.config.store.PostgresConfig;
import dev.forebay.outbox.Outbox;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgException;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Opens sessions on the primary, which it looks for first where it found it last. */
final class Connector {
    private record Found(Address host, Session session) {}

    private static final long HEAD_START_MILLIS = 250;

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
        return new Search().run().map(found -> {
            latest = found.host();
            return found.session();
        });
    }

    /** One attempt to find a server that takes writes. The hosts' turns overlap, so a silent one delays no other. */
    private final class Search {
        private final List<Address> inTurn =
                Stream.concat(Stream.of(latest), hosts.stream()).distinct().toList();
        private final Promise<Found> found = Promise.promise();
        private final List<Session> begun = new ArrayList<>();
        private final Map<Address, Throwable> faults = new HashMap<>();
        private int tried;
        private long nextTurn = -1;

        Future<Found> run() {
            long deadline = vertx.setTimer(
                    Outbox.CONNECT_MILLIS,
                    id -> found.tryFail(new TimeoutException(
                            inTurn.size() == 1
                                    ? "no connection in " + Outbox.CONNECT_MILLIS + " ms"
                                    : describeEach())));
            tryNextHost();
            return found.future().andThen(result -> {
                vertx.cancelTimer(deadline);
                vertx.cancelTimer(nextTurn);
                if (result.succeeded()) {
                    begun.remove(result.result().session());
                }
                begun.forEach(Session::close);
            });
        }

        private void tryNextHost() {
            vertx.cancelTimer(nextTurn);
            if (tried == inTurn.size() || found.future().isComplete()) {
                return;
            }
            Address host = inTurn.get(tried++);
            nextTurn = vertx.setTimer(HEAD_START_MILLIS, id -> tryNextHost());
            Future.succeededFuture(host)
                    .map(options::waysTo)
                    .compose(this::open)
                    .compose(session -> session.checkWritable().map(new Found(host, session)))
                    .onComplete(found::tryComplete, cause -> failed(host, cause));
        }

        private Future<Session> open(List<PgConnectOptions> ways) {
            Session session = new Session(vertx);
            begun.add(session);
            return session.open(ways.get(0)).map(session).recover(first -> {
                session.close();
                if (ways.size() == 1
                        || first instanceof ConnectException
                        || found.future().isComplete()) {
                    return Future.failedFuture(first);
                }
                // What the server said to the first way, such as that the password is wrong, tells the most.
                return open(ways.subList(1, ways.size()))
                        .recover(second -> Future.failedFuture(first instanceof PgException ? first : second));
            });
        }

        private void failed(Address host, Throwable cause) {
            faults.put(host, cause);
            if (faults.size() == inTurn.size()) {
                found.tryFail(inTurn.size() == 1 ? cause : new IOException(describeEach()));
            } else {
                tryNextHost();
            }
        }

        private String describeEach() {
            return inTurn.stream()
                    .map(host -> {
                        Throwable fault = faults.get(host);
                        return host + ": " + (fault == null ? "no reply" : Failures.describe(fault));
                    })
                    .collect(Collectors.joining("; ", "no host takes writes (", ")"));
        }
    }
}
