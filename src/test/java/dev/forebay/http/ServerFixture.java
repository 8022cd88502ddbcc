package dev.forebay.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.base.Clock;
import dev.forebay.config.Config;
import dev.forebay.config.Configs;
import dev.forebay.fixture.Loops;
import dev.forebay.http.api.RequestLog;
import dev.forebay.job.Job;
import dev.forebay.job.Outcome;
import dev.forebay.metrics.Metrics;
import dev.forebay.queue.QueueRegistry;
import dev.forebay.routing.Splits;
import dev.forebay.tenant.Tenants;
import dev.forebay.tracing.Tracing;
import io.vertx.core.Context;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A public server on two event loops, in front of an intake that keeps jobs in a list. */
final class ServerFixture implements AfterEachCallback {
    static final String TOKEN = "Authorization: Bearer billing-token";

    final List<Job> jobs = new CopyOnWriteArrayList<>();

    /** By job name. Any other job is enqueued at once. */
    final Map<String, CompletableFuture<Outcome>> outcomes = new ConcurrentHashMap<>();

    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(2));
    private final List<PlainClient> clients = new ArrayList<>();
    private final Set<Integer> ports = ConcurrentHashMap.newKeySet();
    private Metrics metrics;
    private PublicServer server;

    void start(String serverSettings) {
        Config config = Configs.of("server: { host: 127.0.0.1, port: 0, " + serverSettings + " }\n" + """
                queues: { payments: {}, audit: {}, "emails-*": {} }
                sources:
                  open: { provider: none, routes: [{ queue: payments }] }
                  both: { provider: none, routes: [{ queue: payments }, { queue: audit, jobName: copy }] }
                  github: { provider: github, secrets: [Jefe], routes: [{ queue: payments }] }
                clients:
                  billing: { tokens: [old-token, billing-token], produce: [payments, "emails-*"] }
                """);
        metrics = new Metrics(new QueueRegistry(config.queues()), Clock.SYSTEM);
        server = new PublicServer(
                config,
                metrics,
                new RequestLog(false, metrics, Clock.SYSTEM),
                Tracing.OFF,
                null,
                new Tenants(config, metrics),
                new Splits(config.server(), metrics, Clock.SYSTEM),
                Clock.SYSTEM);
        Supplier<Deployable> loop = () -> context -> server.listen(vertx, Loops.withOnly((queue, job) -> {
                    assertThat(Context.isOnEventLoopThread()).isTrue();
                    jobs.add(job);
                    CompletableFuture<Outcome> outcome = outcomes.get(job.name());
                    return outcome == null
                            ? Future.succeededFuture(Outcome.ENQUEUED)
                            : Future.fromCompletionStage(outcome, context);
                }))
                .onSuccess(ports::add);
        vertx.deployVerticle(loop, new DeploymentOptions().setInstances(2)).await();
        assertThat(ports).hasSize(1);
    }

    PublicServer server() {
        return server;
    }

    void answer(String jobName, Outcome outcome) {
        outcomes.put(jobName, CompletableFuture.completedFuture(outcome));
    }

    PlainClient connect() throws IOException {
        PlainClient client = new PlainClient(ports.iterator().next());
        clients.add(client);
        return client;
    }

    PlainClient.Reply ask(String request) throws IOException {
        return connect().send(request).reply();
    }

    double metric(String name) {
        return metrics.scrape()
                .lines()
                .filter(line -> line.startsWith(name + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
                .sum();
    }

    void awaitMetric(String line) {
        await().pollInterval(Duration.ofMillis(10))
                .untilAsserted(() -> assertThat(metrics.scrape().lines()).contains(line));
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        for (PlainClient client : clients) {
            client.close();
        }
        vertx.close().await();
        metrics.close();
    }
}
