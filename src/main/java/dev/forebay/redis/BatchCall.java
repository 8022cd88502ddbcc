package dev.forebay.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.base.Json;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.queue.Queue;
import dev.forebay.queue.WaitConfig;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One run of {@code batch.lua}: its arguments, and what its reply says about the server. */
final class BatchCall {
    /** {@code results} has a letter for each job that the script reached. */
    record Reply(String results, @Nullable RedisFault fault, String extra) {}

    private static final byte[] NOTHING = {};
    private static final byte[] NO_PLAN = "{}".getBytes(UTF_8);

    /** A larger call may take long over a narrow link, and would hold up other queues. */
    private static final long MOST_SHARED_BYTES = 128 << 10;

    private final Queue queue;
    private final DurableDriver driver;
    private final RedisNode node;
    private final RedisLinks links;
    private final List<byte[]> jobArguments = new ArrayList<>();
    private final long assumedSkew;
    private long bytes;
    private boolean sent;

    // Most batches share one set of options.
    private @Nullable JobOptions lastOptions;
    private byte[] storedOptions = {};
    private byte[] plan = {};

    BatchCall(RedisLinks links, Queue queue) {
        this.queue = queue;
        this.driver = DurableDriver.of(queue);
        this.node = links.nodes().of(queue);
        this.links = links;
        this.assumedSkew = node.assumedSkew();
    }

    RedisNode node() {
        return node;
    }

    /** False if it has not even had a connection. */
    boolean wasSent() {
        return sent;
    }

    DurableDriver.Scripts scripts() {
        return driver.scripts();
    }

    /** A call that only settles needs no data. */
    void add(Job job, @Nullable UnconfirmedWrite doubt, boolean ahead, boolean withData) {
        if (job.options() != lastOptions) {
            lastOptions = job.options();
            storedOptions = driver.storedOptions(job.options()).getBytes(UTF_8);
            plan = driver.plan(job.options()).getBytes(UTF_8);
        }
        jobArguments.add(job.id().getBytes(UTF_8));
        jobArguments.add(withData ? job.name().getBytes(UTF_8) : NOTHING);
        jobArguments.add(withData ? job.data() : NOTHING);
        jobArguments.add(withData ? storedOptions : NOTHING);
        jobArguments.add(Long.toString(job.arrivedAt()).getBytes(UTF_8));
        jobArguments.add(withData ? plan : NO_PLAN);
        jobArguments.add(guard(job, doubt, ahead));
        bytes += withData ? job.size() : 0;
    }

    Future<Reply> run(QueueScript script, int ceiling, long timeout, boolean apart, List<String> ofMode) {
        UnaryOperator<Request> arguments = request -> {
            request.arg(ceiling).arg(node.config().maxMemory()).arg(bytes);
            request.arg(links.nodes().outboxId());
            ofMode.forEach(request::arg);
            jobArguments.forEach(request::arg);
            return request;
        };
        Function<RedisConnection, Future<Response>> write = connection -> {
            sent = true;
            return script.run(connection, queue, arguments);
        };
        links.nodes().noteUseOf(queue);
        WaitConfig wait = queue.config().waitFor();
        Future<Response> answer;
        if (wait != null) {
            answer = links.callAndWait(queue, node, wait, timeout, write, BatchCall::wasRecorded);
        } else if (apart || bytes > MOST_SHARED_BYTES) {
            answer = links.callApart(queue, node, timeout, write);
        } else {
            answer = links.call(queue, node, timeout, write);
        }
        return answer.map(reply -> read(reply, ceiling));
    }

    /** A fault without results is a refusal of the whole batch, which leaves nothing to wait for. */
    private static boolean wasRecorded(Response reply) {
        return !reply.get(2).toString().isEmpty() || reply.get(3).toString().isEmpty();
    }

    private Reply read(Response reply, int ceiling) {
        String results = reply.get(2).toString();
        String faultText = reply.get(3).toString();
        RedisFault fault = faultText.isEmpty() ? null : RedisFault.parse(faultText);
        boolean refusedForRoom = fault == null && ceiling > 0 && results.indexOf('n') >= 0;
        node.memory().observe(reply.get(0).toLong(), reply.get(1).toLong(), refusedForRoom);
        if (fault != null && fault.is("OOM")) {
            node.memory().observeFull(true);
        } else if (fault != null && fault.isOfTheServer()) {
            node.failed(fault);
        }
        return new Reply(results, fault, reply.get(4).toString());
    }

    /** The conditions under which the job must not be added, or not as usual. */
    private byte[] guard(Job job, @Nullable UnconfirmedWrite doubt, boolean ahead) {
        boolean expires = queue.config().maxAge() != null;
        IdempotencyKey mark = job.mark();
        long skew = job.skewOr(assumedSkew);
        // A gateway that is behind makes its delays end early, and a debounce must not outlast its delay.
        boolean needsSkew = skew < 0 && job.options().isDeduplicated();
        if (!expires && !ahead && !needsSkew && doubt == null && mark == null && job.split() == null) {
            return NOTHING;
        }
        ObjectNode guard = Json.object();
        if (needsSkew) {
            guard.put("skew", skew);
        }
        if (expires) {
            guard.put("expires", queue.config().expiryOf(job) + skew);
        }
        if (mark != null) {
            guard.put("mark", mark.key())
                    .put("mark_since", job.arrivedAt() + skew)
                    .put("mark_until", mark.until() + skew)
                    .put("has_keys_id", job.options().jobId() == null);
        }
        if (job.split() != null) {
            guard.put("split", job.split());
        }
        if (ahead) {
            guard.put("ahead", true);
        }
        if (doubt != null) {
            guard.put("token", doubt.token()).put("index", doubt.index());
        }
        return guard.toString().getBytes(UTF_8);
    }
}
