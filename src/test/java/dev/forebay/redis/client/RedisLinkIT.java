package dev.forebay.redis.client;

import static dev.forebay.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.config.Configs;
import dev.forebay.config.store.RedisConfig;
import dev.forebay.fixture.Fault;
import dev.forebay.fixture.FaultProxy;
import dev.forebay.fixture.RedisStore;
import dev.forebay.fixture.Stack;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What becomes of calls while their connection is being made. */
@Timeout(120)
class RedisLinkIT {
    private static final long IMPATIENT = 50;
    private static final long PATIENT = 30_000;
    private static final String GREETING = "hello";

    private final Stack stack = new Stack();
    private final Vertx vertx = Vertx.vertx();
    private final Context loop = vertx.getOrCreateContext();
    private final List<RedisFault> serverFaults = new CopyOnWriteArrayList<>();
    private RedisStore redis;
    private FaultProxy network;
    private RedisLink link;

    @BeforeEach
    void createLink() {
        redis = stack.redis();
        network = stack.proxyTo(redis);
        RedisConfig config = Configs.of("queues: { q: }\nredis: { url: '" + network.url() + "' }")
                .redis();
        link = new RedisLink(vertx, Endpoint.ofData(config, config.seeds().get(0)), serverFaults::add);
    }

    @AfterEach
    void stopEverything() {
        vertx.close().await();
        stack.close();
    }

    @Test
    void connectionOutlivesACallerThatGivesUpButItsCommandIsNeverSent() {
        Fault greeting = network.holdWriteOf(GREETING);
        assertThat(call(IMPATIENT, RedisLinkIT::count).join()).isEqualTo("LATE");
        greeting.awaitWrite();

        greeting.deliver();
        greeting.awaitReply();

        assertThat(call(PATIENT, RedisLinkIT::count).join()).isEqualTo("1");
        assertThat(serverFaults).isEmpty();
    }

    @Test
    void exchangeThatBeganLateSendsNoMoreOnceItsCallerHasGivenUp() {
        Promise<Void> givenUp = Promise.promise();
        CompletableFuture<String> outcome = call(
                2000,
                connection -> count(connection).compose(one -> givenUp.future().compose(now -> count(connection))));

        assertThat(outcome.thenApply(code -> givenUp.tryComplete() ? code : "").join())
                .isEqualTo("TIMEOUT");
        assertThat(call(PATIENT, RedisLinkIT::count).join()).isEqualTo("2");
    }

    @Test
    void attemptThatIsNeverAnsweredIsOvertaken() {
        Fault greeting = network.swallowReplyTo(GREETING);

        assertThat(call(PATIENT, RedisLinkIT::count).join()).isEqualTo("1");
        greeting.awaitReply();
        assertThat(serverFaults).isEmpty();
    }

    @Test
    void attemptsAtAFrozenServerLeaveOneConnection() {
        int before = clients();
        redis.freeze();
        assertThat(call(2700, RedisLinkIT::count).join()).isEqualTo("LATE");

        redis.thaw();

        assertThat(call(PATIENT, RedisLinkIT::count).join()).isEqualTo("1");
        eventually(() -> assertThat(clients()).isEqualTo(before + 1));
    }

    @Test
    void closingFailsTheCallsThatWaitForAConnection() {
        network.stall();
        CompletableFuture<String> outcome = call(PATIENT, RedisLinkIT::count);

        loop.runOnContext(now -> link.close());

        assertThat(outcome.join()).isEqualTo("CONNECTION");
        assertThat(serverFaults).isEmpty();
    }

    @Test
    void refusalIsReportedOnceForAllWhoWaited() {
        network.cut();
        CompletableFuture<Void> both = new CompletableFuture<>();
        loop.runOnContext(
                now -> Future.join(link.call(PATIENT, RedisLinkIT::count), link.call(PATIENT, RedisLinkIT::count))
                        .onComplete(done -> both.complete(null)));
        both.join();

        assertThat(serverFaults).extracting(RedisFault::code).containsExactly("CONNECTION");
    }

    /** Gives the reply, or the fault's code. */
    private CompletableFuture<String> call(long millis, Function<CommandSender, Future<Response>> exchange) {
        CompletableFuture<String> outcome = new CompletableFuture<>();
        loop.runOnContext(now -> link.call(millis, exchange)
                .map(Response::toString)
                .otherwise(failure -> RedisFault.of(failure).code())
                .onSuccess(outcome::complete));
        return outcome;
    }

    private static Future<Response> count(CommandSender connection) {
        return connection.send(Request.cmd(Command.INCR).arg("calls"));
    }

    private int clients() {
        return (int) redis.call("CLIENT", "LIST").toString().lines().count();
    }
}
