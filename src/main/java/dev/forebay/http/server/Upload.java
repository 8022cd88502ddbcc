package dev.forebay.http.server;

import dev.forebay.http.admission.Ticket;
import dev.forebay.http.api.Problem;
import dev.forebay.job.Cost;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a request's body in, as far as there is room for it, and has it parsed in its turn. */
final class Upload {
    /** A sender that has sent this much is believed to have the rest. */
    private static final int TRUSTED_AFTER = 64 << 10;

    /** A body of unknown length gets room in steps that grow this many times. */
    private static final int STEP = 10;

    /** Parsing more than this, or making more jobs, would keep the loop's other requests waiting. */
    private static final int MAX_BODY_ON_LOOP = 256 << 10;

    private static final int MAX_WORK_ON_LOOP = 2 * Cost.WORK_PER_TURN;

    /** Deflate can shrink nothing further than this. */
    private static final long MOST_COMPRESSION = 1032;

    private final BodyHandling handling;
    private final ClientConnection connection;
    private final Ticket ticket;
    private final BodyBuffer buffer;
    private final boolean isDeclared;
    private final long head;
    private long room = TRUSTED_AFTER;
    private boolean isWaiting;
    private @Nullable WholeBody whole;
    private Future<Void> admitted = Future.succeededFuture();

    /** The head's memory is counted with the body's. Throws a {@link Problem} for a declared length beyond the limit. */
    Upload(BodyHandling handling, ClientConnection connection, Ticket ticket, long head, long declaredLength) {
        this.handling = handling;
        this.connection = connection;
        this.ticket = ticket;
        this.buffer = new BodyBuffer(handling.limit(), declaredLength);
        this.isDeclared = declaredLength >= 0;
        this.head = head;
    }

    /** Throws a {@link Problem} when the body outgrows its limit. */
    void append(Buffer chunk) {
        buffer.append(chunk);
    }

    int length() {
        return buffer.length();
    }

    @Nullable
    WholeBody whole() {
        return whole;
    }

    boolean isWaiting() {
        return isWaiting;
    }

    /** Counts what has arrived of an unfinished body, and stops reading while there is no room for the rest. */
    void account(Consumer<Throwable> refuse) {
        if (!ticket.holdInTransit(ClientConnection.beyondAllowance(head + buffer.capacity()))) {
            refuse.accept(Ticket.noRoom());
        } else if (buffer.length() > room && !isWaiting) {
            room = isDeclared ? buffer.expected() : Math.min(buffer.expected(), STEP * (long) buffer.length());
            isWaiting = true;
            connection.pauseReading();
            // Without a length, the buffer doubles as it goes.
            long capacity = Math.min(buffer.expected(), 2 * room);
            admitted = ticket.awaitUpload(head + capacity).andThen(granted -> {
                isWaiting = false;
                connection.resumeReading();
            });
            admitted.onComplete(granted -> buffer.growTo(isDeclared ? (int) room : 0), refuse::accept);
        }
    }

    /** {@code parse} gets the body both decompressed and as it was sent, and may throw a {@link Problem}. */
    <T> Future<T> parse(@Nullable ContentCoding coding, BiFunction<byte[], byte[], T> parse) {
        return admitted.compose(uploaded -> {
            byte[] sent = buffer.take();
            whole = coding == null ? new WholeBody(sent, sent) : null;
            long inflated = coding == null ? 0 : Math.min(handling.limit(), MOST_COMPRESSION * sent.length);
            boolean isObject = sent.length > 0 && sent[0] == '{';
            Cost most = handling.estimate()
                    .of(Math.max(sent.length, inflated), isObject)
                    .plus(inflated);
            boolean isQuick = coding == null
                    && sent.length <= Math.min(handling.maxOnLoop(), MAX_BODY_ON_LOOP)
                    && most.work() <= MAX_WORK_ON_LOOP;
            return ticket.awaitTurn(ClientConnection.beyondAllowance(head) + sent.length, most)
                    .compose(turn -> isQuick
                            ? Future.succeededFuture(parse.apply(sent, sent))
                            : Vertx.currentContext()
                                    .executeBlocking(() -> parse.apply(decoded(coding, sent), sent), false));
        });
    }

    private byte[] decoded(@Nullable ContentCoding coding, byte[] sent) {
        whole = new WholeBody(coding == null ? sent : coding.decode(sent, new BodyBuffer(handling.limit(), -1)), sent);
        return whole.decoded();
    }
}
