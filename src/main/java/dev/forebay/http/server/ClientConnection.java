package dev.forebay.http.server;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Deadline;
import dev.forebay.config.ServerConfig;
import dev.forebay.config.yaml.Units;
import dev.forebay.http.admission.Admission;
import dev.forebay.http.admission.Ticket;
import dev.forebay.http.api.Problem;
import dev.forebay.metrics.Metrics;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.vertx.core.Future;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One connection, the memory that it holds outside any request, and the time by which its client has to make its next move. */
final class ClientConnection {
    /** Closing with input unread resets the connection, which can destroy a reply on its way. */
    private static final long LINGER_MILLIS = 2000;

    /** Each connection may hold this much uncounted, which an ordinary head fits. {@code maxConnections} bounds the sum. */
    private static final int ALLOWANCE = 4096;

    private static final int MOST_LINES_IN_FLOOD = 100;

    /** While memory is short, a client that holds some has this long for each move, and more for each byte. */
    private static final long HURRIED_MILLIS = 500;

    private static final long HURRIED_BYTES_PER_MILLI = 256;

    private final HttpConnection connection;
    private final ServerConfig config;
    private final boolean surplus;
    private final Admission admission;
    private final Metrics metrics;
    private final Ticket ticket;
    private final ReadMeter meter = new ReadMeter(this::mayDecode, this::account);
    private final Queue<Ticket> unsentReplies = new ArrayDeque<>(1);
    private long unsent;
    private long clientsMoveSince;
    private long deadline;
    private boolean closing;
    private @Nullable Exchange exchange;

    /** A surplus connection is one beyond the limit, kept just long enough to be told so. */
    ClientConnection(
            HttpConnection connection, ServerConfig config, Admission admission, Metrics metrics, boolean surplus) {
        this.connection = connection;
        this.config = config;
        this.surplus = surplus;
        this.admission = admission;
        this.metrics = metrics;
        this.ticket = admission.ticket(Admission.STRANGERS, "");
        ChannelPipeline pipeline = channel().pipeline();
        pipeline.addBefore(pipeline.context(HttpRequestDecoder.class).name(), null, meter);
        allow(surplus ? LINGER_MILLIS : config.idleTimeout().toMillis());
    }

    static long beyondAllowance(long bytes) {
        return Math.max(0, bytes - ALLOWANCE);
    }

    ReadMeter meter() {
        return meter;
    }

    /** Vert.x's own pause lets a megabyte pile up first. */
    void pauseReading() {
        channel().config().setAutoRead(false);
    }

    void resumeReading() {
        channel().config().setAutoRead(true);
        clientsMoveSince = Deadline.now();
    }

    /** A reply stays in memory until its client has read it. */
    void countUntilSent(String party, int bytes, Future<Void> sent) {
        if (bytes > ALLOWANCE) {
            Ticket reply = admission.ticket(party, "");
            reply.holdReply(bytes);
            unsentReplies.add(reply);
            unsent += bytes;
            sent.onComplete(over -> {
                unsent -= bytes;
                unsentReplies.remove(reply);
                reply.release();
            });
        }
    }

    boolean isClosing() {
        return closing;
    }

    void awaitBody(Exchange begun) {
        exchange = begun;
        allow(config.requestTimeout().toMillis());
    }

    /** The client has no deadline while it waits for us, since the calls to the stores have their own. */
    void awaitReply() {
        deadline = Long.MAX_VALUE;
    }

    /** This also bounds a client that reads no replies, since Vert.x then passes on no more of its requests. */
    void awaitNextRequest() {
        exchange = null;
        // A pipelined request was handed on without a read, after which the count is otherwise brought up to date.
        countUnparsed();
        allow(config.idleTimeout().toMillis());
    }

    /** Serves no further request, and gives the client a moment to finish sending this one. */
    void linger() {
        closing = true;
        meter.discard();
        allow(LINGER_MILLIS);
    }

    /** Closes once the replies are written. */
    void close() {
        closing = true;
        awaitNextRequest();
        connection.close();
    }

    /** Closes at once. Vert.x's own close waits for pending writes, which never end if the client does not read. */
    @SuppressWarnings("FutureReturnValueIgnored") // The close handler does what follows.
    void abort() {
        closing = true;
        ((ConnectionBase) connection).channelHandlerContext().close();
    }

    boolean isOverdue(long now) {
        return now >= deadline;
    }

    /** Takes memory back from a client that is slow, if others could use it. */
    void hurry(long now) {
        long allowed = now - clientsMoveSince - HURRIED_MILLIS;
        long uploaded = exchange == null ? -1 : exchange.crowdingUpload();
        if (uploaded >= 0 && uploaded < allowed * HURRIED_BYTES_PER_MILLI) {
            exchange()
                    .refuseAndClose(
                            new Problem(Problem.Code.OVERLOADED, "Memory is short, and the body is slow to arrive"));
        } else if (allowed * HURRIED_BYTES_PER_MILLI > unsent && deadline != Long.MAX_VALUE && crowdsOthers()) {
            shed();
        }
    }

    void expire() {
        if (exchange != null && !exchange.isAnswered()) {
            String limit = Units.describe(config.requestTimeout());
            exchange.refuseAndClose(
                    new Problem(Problem.Code.REQUEST_TIMEOUT, "The body did not arrive within " + limit));
        } else {
            abort();
        }
    }

    void closed() {
        closing = true;
        ticket.release();
        unsentReplies.forEach(Ticket::release);
        if (exchange != null) {
            exchange.abandon();
        }
    }

    /** False once a pipelined request has taken the exchange's place. */
    boolean isServing(Exchange candidate) {
        return candidate.equals(exchange);
    }

    boolean isSurplus() {
        return surplus;
    }

    Exchange exchange() {
        return requireNonNull(exchange);
    }

    /** In a flood, parsing heads only to refuse them would keep the loop from all other requests. */
    private boolean mayDecode(ByteBuf read) {
        if (exchange == null && admission.isFlooded() && meter.headExceeds(MOST_LINES_IN_FLOOD, read)) {
            admission.noteFlood();
            shed();
            return false;
        }
        return true;
    }

    private void account() {
        if (exchange != null) {
            exchange.account();
        }
        if (!countUnparsed()) {
            shed();
        }
    }

    /** Returns false if there is no room. */
    private boolean countUnparsed() {
        return !channel().isActive() || ticket.holdInTransit(beyondAllowance(meter.memory()));
    }

    private boolean crowdsOthers() {
        return ticket.crowdsOthers() || unsentReplies.stream().anyMatch(Ticket::crowdsOthers);
    }

    /** There is no request to reply to. */
    private void shed() {
        ChannelHandler decoder = channel().pipeline().get(HttpRequestDecoder.class);
        if (decoder != null) {
            Refusals.reportShed(metrics);
            meter.discard();
            // A closed connection is let go only after the loop has read all others, whose heads would add up.
            channel().pipeline().remove(decoder);
            abort();
        }
    }

    private Channel channel() {
        return ((ConnectionBase) connection).channel();
    }

    private void allow(long millis) {
        clientsMoveSince = Deadline.now();
        deadline = clientsMoveSince + millis;
    }
}
