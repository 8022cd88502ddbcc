package dev.forebay.app.cli.split;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.app.cli.CommandFailure;
import dev.forebay.app.cli.CommandLoop;
import dev.forebay.base.Deadline;
import dev.forebay.base.Json;
import dev.forebay.base.JsonSpan;
import dev.forebay.config.yaml.Units;
import dev.forebay.push.Answer;
import dev.forebay.push.EndpointClient;
import dev.forebay.push.Outgoing;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Sends each job to a local URL, and settles it with the reply. While nothing listens there, the job waits. */
final class Forwarder implements Puller.Handler {
    /** What the gateway needs to make a job's request. */
    record Target(String url, @Nullable String secret, boolean asJob, Duration timeout) {}

    private static final long PROBE_MILLIS = 250;
    private static final String NOT_KEPT = "The reply to %s is beyond the limits of a result, and is not kept.";

    /** As JSON, this fits into a request to either port. */
    private static final int MOST_RESULT_BYTES = 48 << 10;

    private final SplitCalls calls;
    private final Target target;
    private final CommandLoop loop = new CommandLoop();
    private final EndpointClient endpoint;
    private boolean hasSaidUnsigned;

    Forwarder(SplitCalls calls, Target target) {
        this.calls = calls;
        this.target = target;
        this.endpoint = new EndpointClient(loop.vertx(), target.url(), target.timeout(), 1);
    }

    @Override
    public boolean handle(LeasedLine job, BooleanSupplier isStillLeased) throws InterruptedException {
        while (isStillLeased.getAsBoolean()) {
            Outgoing request = requestFor(job);
            if (request == null) {
                break;
            }
            remarkIfUnsigned(request);
            long startedAt = Deadline.now();
            Answer answer = loop.run(() -> endpoint.send(request)).await();
            long millis = Deadline.now() - startedAt;
            // A server that has gone down under the job, as for a restart, has not failed it.
            String fault = answer instanceof Answer.Unreachable unreachable
                    ? unreachable.cause()
                    : answer instanceof Answer.Broken ? probe() : null;
            if (fault == null) {
                settle(job, answer, millis);
                return true;
            }
            calls.output().remark("The job " + job.id() + " waits, since the local URL cannot be reached: " + fault);
            do {
                Thread.sleep(PROBE_MILLIS);
            } while (probe() != null);
        }
        calls.output().remark("The job " + job.id() + " was not sent, since it is no longer leased.");
        return true;
    }

    private @Nullable String probe() {
        return loop.run(endpoint::probe).await();
    }

    /** Null if the job is gone. Each try gets a new one, since a signature has its time. */
    private @Nullable Outgoing requestFor(LeasedLine job) throws InterruptedException {
        ObjectNode wanted = Json.object()
                .put("job", job.id())
                .put("to", target.url())
                .put("secret", target.secret())
                .put("asJob", target.asJob());
        try {
            return read(calls.insist("request", wanted, "unknown_job"));
        } catch (CommandFailure refusal) {
            if (refusal.code().equals("unknown_job")) {
                return null;
            }
            throw refusal;
        }
    }

    private void remarkIfUnsigned(Outgoing request) {
        if (target.secret() != null && request.isUnsignedPush() && !hasSaidUnsigned) {
            hasSaidUnsigned = true;
            calls.output()
                    .remark(
                            "Jobs that are no webhooks go unsigned, since the secret is not whsec_ and a key in base64.");
        }
    }

    private static Outgoing read(JsonSpan request) {
        Map<String, String> headers = new LinkedHashMap<>();
        request.get("headers").fields().forEach((name, value) -> headers.put(name, value.wholeText()));
        return new Outgoing(
                request.get("method").wholeText(),
                request.get("url").wholeText(),
                headers,
                Base64.getDecoder().decode(request.get("bodyBase64").wholeText()));
    }

    private void settle(LeasedLine job, Answer answer, long millis) throws InterruptedException {
        ObjectNode shown = Json.object();
        ObjectNode fields = Json.object();
        if (answer instanceof Answer.Reply reply) {
            shown.put("status", reply.status());
            byte[] result = reply.result();
            if (!reply.isSuccess()) {
                fields.put("error", "The split's local URL answered " + reply.status() + reply.quote());
            } else if (result.length > MOST_RESULT_BYTES || reply.isCut()) {
                calls.output().remark(NOT_KEPT.formatted(job.id()));
            } else if (result.length > 0) {
                fields.putRawValue("result", Json.raw(result));
            }
        } else {
            String error = answer instanceof Answer.TimedOut
                    ? "no reply within " + Units.describe(target.timeout())
                    : "closed without a reply";
            shown.put("error", error);
            fields.put("error", "The split's local URL failed: " + error);
        }
        List<String> stale = send(job, fields);
        job.print(calls.output(), shown.put("millis", millis));
        if (!stale.isEmpty()) {
            calls.output().remark("The lease of " + job.id() + " was over by then, so the job may run again.");
        }
    }

    private List<String> send(LeasedLine job, ObjectNode fields) throws InterruptedException {
        try {
            return calls.settle(fields.has("error") ? "nack" : "ack", List.of(job.receipt()), fields);
        } catch (CommandFailure refusal) {
            if (!fields.has("result") || !refusal.code().equals("bad_request")) {
                throw refusal;
            }
            calls.output().remark(NOT_KEPT.formatted(job.id()));
            return send(job, fields.without("result"));
        }
    }
}
