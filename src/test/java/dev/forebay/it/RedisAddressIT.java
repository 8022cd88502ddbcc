package dev.forebay.it;

import static dev.forebay.fixture.Jobs.job;
import static dev.forebay.fixture.Waits.eventually;
import static dev.forebay.fixture.Waits.within;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.fixture.DefaultTimeouts;
import dev.forebay.fixture.NameServer;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.Reply;
import dev.forebay.fixture.RunningGateway;
import org.junit.jupiter.api.Test;

/** How a queue's server is found: by a name that moves, by an unusual name, or by a setting of the queue's own. */
@DefaultTimeouts
class RedisAddressIT extends IntegrationTest {
    @Test
    void primaryThatMovesBehindItsNameIsFollowed() {
        RedisStore old = stack.startLocalRedis();
        RedisStore promoted = stack.startRedisOnThePortOf(old);
        promoted.follow(old);
        NameServer names = stack.nameServer();
        RunningGateway gateway = stack.gateway()
                .resolvingWith(names)
                .redis(old.urlNamed("primary.test"))
                .start();
        awaitDirectWrites(gateway, "events");
        eventually(() -> assertThat(promoted.streamed("events")).isEqualTo(ledger.acknowledged()));

        promoted.call("REPLICAOF", "NO", "ONE");
        old.follow(promoted);
        Reply spilled = ledger.record(gateway.add("events", job("work")));
        assertThat(spilled.outcome()).isEqualTo("202 deferred redis_unavailable");
        names.pointAt(promoted);

        within(ofSeconds(3), () -> assertThat(promoted.streamed("events")).contains(spilled.id()));
        awaitDirectWrites(gateway, "events");
        postgres.awaitEmptyOutbox();
        assertThat(promoted.streamed("events")).isEqualTo(ledger.acknowledged());
    }

    @Test
    void hostNameMayHoldAnUnderscore() {
        RedisStore server = stack.startLocalRedis();
        RunningGateway gateway = stack.gateway()
                .resolvingWith(stack.nameServer())
                .redis(server.urlNamed("shop_redis_1") + "/3")
                .start();

        assertThat(gateway.add("events", job("work")).outcome()).isEqualTo("201 enqueued");
        assertThat(server.call("INFO", "keyspace").toString()).contains("db3:").doesNotContain("db0:");
    }

    @Test
    void queueWithARedisOfItsOwnSharesNoOutage() {
        RedisStore own = stack.startRedis();
        RunningGateway gateway = stack.gateway()
                .with("queues: { events: { redis: { url: '" + own.url() + "' } } }")
                .start();

        own.kill();
        gateway.awaitMetric(0, "forebay_redis_up", "setting=queues.events.redis");
        Reply deferred = gateway.add("events", job("work"));
        assertThat(deferred.status()).isEqualTo(202);
        assertThat(gateway.add("jobs", job("work")).status()).isEqualTo(201);

        redis.freeze();
        own.start();
        postgres.awaitEmptyOutbox();
        redis.thaw();
        assertThat(own.streamed("events")).containsExactly(deferred.id());
        assertThat(redis.streamed("events")).isEmpty();
    }
}
