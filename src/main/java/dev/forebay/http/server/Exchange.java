package dev.forebay.http.server;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.forebay.audit.AuditRecord;
import dev.forebay.base.Json;
import dev.forebay.http.admission.Admission;
import dev.forebay.http.admission.Ticket;
import dev.forebay.http.api.BodyFields;
import dev.forebay.http.api.JsonExchange;
import dev.forebay.http.api.Problem;
import dev.forebay.job.Cost;
import dev.forebay.webhook.SenderReply;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import java.io.IOException;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One request, from its head to its one reply. It lives on its connection's event loop. */
public final class Exchange implements JsonExchange {

    /** A refused body up to this size is read and dropped, which saves the client its connection. */
    private static final int MAX_SKIPPED_BODY = 64 * 1024;

    /** The decoder's buffer grows with a head, and never shrinks, so one beyond this size ends its connection. */
    private static final int MAX_HEAD_KEPT_ALIVE = 8 * 1024;

    private static final BodyHandling FIELDS =
            new BodyHandling(BodyFields.MAX_SIZE, Integer.MAX_VALUE, (length, isObject) -> Cost.NONE);

    private final HttpServerRequest request;
    private final ClientConnection connection;
    private final Capacity capacity;
    private final Observers observers;
    private final Trail trail;
    private final long headBytes;
    private String party = Admission.STRANGERS;
    private BodyHandling fields = FIELDS;
    private @Nullable Problem foregone;
    private @Nullable Ticket ticket;
    private @Nullable Upload body;

    private @Nullable Runnable onBody;
    private @Nullable Timer duration;

    private long receivedNanos;
    private boolean received;
    private boolean answered;
    private boolean lastOnConnection;

    Exchange(HttpServerRequest request, ClientConnection connection, Capacity capacity, Observers observers) {
        this.request = request;
        this.connection = connection;
        this.capacity = capacity;
        this.observers = observers;
        this.trail = new Trail(request, observers);
        this.headBytes = connection.meter().handOn(request);
        this.lastOnConnection = ReadMeter.sizeOfHead(request) > MAX_HEAD_KEPT_ALIVE;
    }

    void begin() {
        connection.awaitBody(this);
        request.handler(this::receive).endHandler(end -> receivedAll()).exceptionHandler(this::broken);
    }

    public HttpServerRequest request() {
        return request;
    }

    /** Has the timer record how long the reply takes, from the body's last byte. */
    public void timeWith(Timer timer) {
        duration = timer;
    }

    public Trail trail() {
        return trail;
    }

    @Override
    public AuditRecord.Actor actor() {
        return new AuditRecord.Actor(party, AuditRecord.Port.PUBLIC);
    }

    @Override
    public UUID requestId() {
        return trail.id();
    }

    /** The memory that the request's head takes. */
    public long headBytes() {
        return headBytes;
    }

    /** Null unless all of the body has been read, and decompressed if need be. */
    public @Nullable WholeBody wholeBody() {
        return body == null ? null : body.whole();
    }

    /** Has all that the request costs count as the party's. This comes before its body is read. */
    public void chargeTo(String party) {
        this.party = party;
        ticket = capacity.admission().ticket(party, request.path());
    }

    public Ticket ticket() {
        return requireNonNull(ticket);
    }

    /** For fields that carry a user's own JSON, and so may be far larger than others. */
    public void allowFieldsOf(int bytes) {
        fields = new BodyHandling(
                bytes, BodyFields.MAX_SIZE, (length, isObject) -> Cost.NONE.plus(length + Json.sizeOfTree(length)));
    }

    @Override
    public void readFields(String[] allowed, Consumer<BodyFields> then) {
        read(fields, (json, sent) -> new BodyFields(json, allowed), then);
    }

    /**
     * Reads the body, parses it, and goes on with the result on the event loop. {@code parse} gets the body both
     * decompressed and as it was sent. It runs in the request's turn, and on a worker thread if it may take long.
     * Either step may throw a {@link Problem}.
     */
    public <T> void read(BodyHandling handling, BiFunction<byte[], byte[], T> parse, Consumer<T> then) {
        Upload upload = new Upload(handling, connection, ticket(), headBytes, declaredLength());
        body = upload;
        onBody = () -> upload.parse(ContentCoding.of(request), parse)
                .onComplete(parsed -> attempt(() -> then.accept(parsed)), this::fail);
        if (expectsContinue()) {
            request.response().writeContinue();
        }
    }

    /** Refuses the request whatever its body, but first reads that for the observers if it is within the limit. */
    public void refuseOnceRead(Problem problem, int limit) {
        foregone = problem;
        read(
                new BodyHandling(limit, Integer.MAX_VALUE, (length, isObject) -> Cost.NONE),
                (decoded, sent) -> problem,
                this::fail);
    }

    public void reply(SenderReply answer) {
        HttpServerResponse response = request.response().setStatusCode(answer.status());
        answer.headers().forEach(response::putHeader);
        end(answer.body().isEmpty() ? null : Buffer.buffer(answer.body()));
    }

    @Override
    public void reply(int status, JsonNode json) {
        reply(status, Json.bytes(json));
    }

    public void reply(int status, byte[] json) {
        request.response().setStatusCode(status).putHeader(HttpHeaders.CONTENT_TYPE, "application/json");
        end(Buffer.buffer(json));
    }

    @Override
    public void fail(Throwable failure) {
        Problem problem = foregone != null
                ? foregone
                : Problem.of(failure, "The request failed unexpectedly; the log has the cause");
        if (!answered) {
            trail.refused(problem);
            observers.onRefusal().accept(this, problem);
            end(problem.prepare(request.response()));
        }
    }

    /** Refuses a request whose end will never come, so that its connection cannot be used again. */
    void refuseAndClose(Problem problem) {
        lastOnConnection = true;
        fail(problem);
        connection.close();
    }

    /** The client has gone. A body that is with the stores stays reserved until they answer. */
    void abandon() {
        if (!received) {
            answered = true;
            releaseBody();
        }
    }

    @Override
    public boolean isPastWaiting() {
        return request.response().closed() || capacity.isStopping();
    }

    boolean isAnswered() {
        return answered;
    }

    /** To be called after each read from the connection. */
    void account() {
        if (body != null && !received) {
            body.account(this::fail);
        }
    }

    /** The bytes of a body that its client is still sending, and holds up others with; otherwise -1. */
    long crowdingUpload() {
        return body != null && !received && !body.isWaiting() && ticket().crowdsOthers() ? body.length() : -1;
    }

    private void receive(Buffer chunk) {
        connection.meter().handOn(chunk.length());
        if (body != null) {
            try {
                body.append(chunk);
                capacity.countBody(chunk.length());
            } catch (Problem problem) {
                fail(problem);
            }
        }
    }

    private void receivedAll() {
        received = true;
        receivedNanos = System.nanoTime();
        if (answered) {
            moveOn();
        } else {
            connection.awaitReply();
            if (onBody != null) {
                onBody.run();
            }
        }
    }

    private void broken(Throwable cause) {
        if (!received && !answered && !(cause instanceof HttpClosedException || cause instanceof IOException)) {
            refuseAndClose(new Problem(Problem.Code.BAD_REQUEST, "The body's chunks are not valid HTTP"));
        }
    }

    void attempt(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException failure) {
            fail(failure);
        }
    }

    private void end(@Nullable Buffer content) {
        answered = true;
        releaseBody();
        trail.end();
        if (received && duration != null) {
            duration.record(System.nanoTime() - receivedNanos, NANOSECONDS);
        }
        HttpServerResponse response = request.response();
        if (response.closed()) {
            return;
        }
        lastOnConnection = lastOnConnection
                || capacity.isStopping()
                || connection.isSurplus()
                || (!received && !isWorthSkipping());
        // Ending the response can start the next pipelined request, so the connection is made ready first.
        if (lastOnConnection) {
            response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
            connection.linger();
        } else if (received) {
            connection.awaitNextRequest();
        }
        if (!received) {
            // The connection keeps the request until the rest of it has come.
            request.headers().clear();
        }
        if (content == null) {
            response.end();
        } else {
            connection.countUntilSent(party, content.length(), response.end(content));
        }
        if (lastOnConnection && received) {
            connection.close();
        }
    }

    private void moveOn() {
        if (lastOnConnection) {
            connection.close();
        } else if (connection.isServing(this)) {
            connection.awaitNextRequest();
        }
    }

    private void releaseBody() {
        if (body != null) {
            capacity.countBody(-body.length());
            if (body.isWaiting()) {
                connection.resumeReading();
            }
        }
        if (ticket != null) {
            ticket.release();
        }
        body = null;
        onBody = null;
    }

    private boolean isWorthSkipping() {
        long length = declaredLength();
        return length >= 0 && length <= MAX_SKIPPED_BODY && !expectsContinue();
    }

    /** -1 for a chunked body. The HTTP decoder has already refused a length that is no number. */
    private long declaredLength() {
        if (request.headers().contains(HttpHeaders.TRANSFER_ENCODING)) {
            return -1;
        }
        String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        return length == null ? 0 : Long.parseLong(length.strip());
    }

    private boolean expectsContinue() {
        return request.version() == HttpVersion.HTTP_1_1
                && request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true);
    }
}
