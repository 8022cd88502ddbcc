package dev.forebay.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.forebay.job.IdempotencyKey;
import dev.forebay.job.Job;
import dev.forebay.job.JobOptions;
import dev.forebay.job.StoredJob;
import dev.forebay.job.UnconfirmedWrite;
import dev.forebay.queue.GroupsConfig;
import dev.forebay.queue.Queue;
import dev.forebay.queue.WaitConfig;
import dev.forebay.redis.client.CommandSender;
import dev.forebay.redis.client.RedisFault;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import dev.forebay.redis.topology.RedisNode;
import io.vertx.core.Future;
import io.vertx.redis.client.Response;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One run of {@code batch.lua}: its arguments, and what its reply says about the server. */
final class BatchCall {
    /** {@code results} has a letter for each job that the script reached, and {@code all} what else it replied. */
    record Reply(String results, @Nullable RedisFault fault, ScriptReply all) {}

    private static final int USUAL_GUARD = 192;
    private static final byte[] NOTHING = {};
    private static final byte[] NO_PLAN = "{}".getBytes(UTF_8);
    private static final byte[] REFUSED = "{\"is_refused\":true}".getBytes(UTF_8);

    /** A larger call may take long over a narrow link, and would delay other queues. */
    private static final long MOST_SHARED_BYTES = 128 << 10;

    private final Queue queue;
    private final DurableDriver driver;
    private final RedisNode node;
    private final RedisLinks links;
    private final Script.Call call;
    private final long assumedSkew;
    private long bytes;
    private boolean sent;

    // Most batches share one set of options.
    private @Nullable JobOptions lastOptions;
    private byte[] storedOptions = {};
    private byte[] plan = {};

    /** {@code call} has the arguments that only a direct write, or only a replay, takes. */
    BatchCall(RedisLinks links, Queue queue, RedisNode node, Script.Call call) {
        this.call = QueueKeys.withQueue(call, queue);
        this.queue = queue;
        this.driver = DurableDriver.of(queue);
        this.node = node;
        this.links = links;
        this.assumedSkew = node.assumedSkew();
    }

    /** False if the call never got a connection. */
    boolean wasSent() {
        return sent;
    }

    void add(Job job) {
        add(job, guard(job, null, false, null), true);
    }

    /** A call that only settles unconfirmed writes needs no data. */
    void add(StoredJob row, boolean withData) {
        Job job = row.job();
        Integer concurrency = null;
        GroupsConfig groups = queue.config().release().groups();
        if (groups != null) {
            GroupsConfig.Limits limits = groups.of(job.options().group());
            concurrency = row.concurrency() != null ? row.concurrency() : limits.concurrency();
            // A failed job holds its group only for as long as it is there.
            if (concurrency != null && limits.holdsOnFailure()) {
                job = job.withOptions(job.options().keptOnFailure());
            }
        }
        add(job, guard(job, row.unconfirmed(), row.isAhead(), concurrency), withData);
    }

    @SuppressWarnings("ReferenceEquality") // Comparing the options would cost about as much as encoding them again.
    private void add(Job job, byte[] guard, boolean withData) {
        if (job.options() != lastOptions) {
            lastOptions = job.options();
            storedOptions = driver.storedOptions(job.options()).getBytes(UTF_8);
            plan = driver.plan(job.options()).getBytes(UTF_8);
        }
        byte[] data = withData ? driver.dataOf(job, queue, links.nodes().queues()) : NOTHING;
        call.row()
                .column("id", job.id())
                .column("name", withData ? job.name() : NOTHING)
                .column("data", data)
                .column("opts", withData ? storedOptions : NOTHING)
                .column("timestamp", job.arrivedAt())
                .column("plan", data == null ? REFUSED : withData ? plan : NO_PLAN)
                .column("guard", guard);
        bytes += withData ? job.size() : 0;
    }

    Future<Reply> run(int ceiling, long timeout, boolean apart) {
        call.with("ceiling", ceiling).with("assumed_limit", node.config().maxMemory());
        call.with("bytes", bytes).with("outbox", links.nodes().outboxId());
        Function<CommandSender, Future<Response>> write = connection -> {
            sent = true;
            return call.run(connection);
        };
        links.nodes().streams().used(queue);
        node.memory().noteWrite();
        WaitConfig wait = queue.config().waitFor();
        Future<Response> answer = wait == null
                ? links.call(queue, node, timeout, apart || bytes > MOST_SHARED_BYTES, write)
                : links.callAndWait(queue, node, wait, timeout, write, BatchCall::wasRecorded);
        return answer.map(reply -> read(new ScriptReply(reply), ceiling));
    }

    /** A fault without results is a refusal of the whole batch, which leaves nothing to wait for. */
    private static boolean wasRecorded(Response response) {
        ScriptReply reply = new ScriptReply(response);
        return !reply.text("results").isEmpty() || reply.text("fault").isEmpty();
    }

    private Reply read(ScriptReply reply, int ceiling) {
        String results = reply.text("results");
        String faultText = reply.text("fault");
        RedisFault fault = faultText.isEmpty() ? null : RedisFault.parse(faultText);
        boolean refusedForRoom = fault == null && ceiling > 0 && results.indexOf('n') >= 0;
        links.nodes().streams().written(queue);
        node.memory().observe(reply.number("used"), reply.number("limit"), refusedForRoom);
        if (fault != null && fault.is("OOM")) {
            node.memory().observeFull(true);
        } else if (fault != null && fault.isOfTheServer()) {
            node.failed(fault);
        }
        return new Reply(results, fault, reply);
    }

    /** The conditions under which the job must not be added, or not as usual. */
    private byte[] guard(
            Job job, @Nullable UnconfirmedWrite unconfirmed, boolean ahead, @Nullable Integer concurrency) {
        boolean expires = queue.config().expiryOf(job) != Long.MAX_VALUE;
        IdempotencyKey key = job.key();
        long skew = job.skewOr(assumedSkew);
        // A gateway that is behind makes its delays end early, and a debounce must not outlast its delay.
        boolean needsSkew = skew < 0 && job.options().isDeduplicated();
        if (!expires
                && !ahead
                && !needsSkew
                && unconfirmed == null
                && key == null
                && job.diversion() == null
                && concurrency == null) {
            return NOTHING;
        }
        // A tree would cost as much as the rest of the job's arguments.
        StringBuilder guard = new StringBuilder(USUAL_GUARD);
        if (needsSkew) {
            field(guard, "skew").append(skew);
        }
        if (expires) {
            field(guard, "expires").append(queue.config().expiryOf(job) + skew);
        }
        if (key != null) {
            text(guard, "key", key.own());
            text(guard, "former_key", key.former().isEmpty() ? null : key.former());
            field(guard, "key_since").append(job.arrivedAt() + skew);
            field(guard, "key_until").append(key.until() + skew);
            field(guard, "has_key_id").append(job.options().jobId() == null);
        }
        if (job.diversion() != null) {
            queue.guardOf(job.diversion())
                    .forEachEntry((name, value) -> field(guard, name).append(value));
        }
        if (concurrency != null) {
            text(guard, "group", job.options().group());
            field(guard, "concurrency").append(concurrency);
        }
        if (ahead) {
            field(guard, "ahead").append(true);
        }
        if (unconfirmed != null) {
            text(guard, "token", unconfirmed.token());
            field(guard, "index").append(unconfirmed.index());
        }
        return guard.append('}').toString().getBytes(UTF_8);
    }

    private static StringBuilder field(StringBuilder object, String name) {
        return object.append(object.isEmpty() ? "{\"" : ",\"").append(name).append("\":");
    }

    private static void text(StringBuilder object, String name, @Nullable String value) {
        if (value != null) {
            JsonStringEncoder.getInstance()
                    .quoteAsString(value, field(object, name).append('"'));
            object.append('"');
        }
    }
}
