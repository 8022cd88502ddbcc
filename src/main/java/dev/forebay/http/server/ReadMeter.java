package dev.forebay.http.server;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpMessageDecoderResult;
import io.vertx.core.http.HttpServerRequest;
import java.util.function.Predicate;

/**
 * Counts what a connection has read and not yet handed on as a request: an unfinished head, trailers, or pipelined
 * requests. The HTTP decoder keeps those as objects, where no request could account for them.
 */
final class ReadMeter extends ChannelInboundHandlerAdapter {
    /** What a parsed header takes beyond its text. */
    private static final int BYTES_PER_LINE = 160;

    /** Allows for the size line around a chunk, or for a head's request line and last line. */
    private static final int FRAMING = 12;

    private final Predicate<ByteBuf> mayDecode;
    private final Runnable afterRead;
    private boolean isDiscarding;
    private long bytes;
    private long lines;

    ReadMeter(Predicate<ByteBuf> mayDecode, Runnable afterRead) {
        this.mayDecode = mayDecode;
        this.afterRead = afterRead;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf read = (ByteBuf) message;
        if (isDiscarding || !mayDecode.test(read)) {
            read.release();
            return;
        }
        read.retain();
        int end = read.writerIndex();
        int length = read.readableBytes();
        try {
            bytes += length;
            context.fireChannelRead(read);
            // Whatever is left over is at the end of the read.
            for (int at = end - (int) Math.min(bytes, length); at < end; at++) {
                lines += read.getByte(at) == '\n' ? 1 : 0;
            }
        } finally {
            read.release();
        }
        afterRead.run();
    }

    /** Whether the head that this read begins or continues has more lines than that. */
    boolean headExceeds(int mostLines, ByteBuf read) {
        int start = read.readerIndex();
        for (long count = lines; count <= mostLines; count++) {
            int end = read.indexOf(start, read.writerIndex(), (byte) '\n');
            if (end < 0 || (end - start <= 1 && start > read.readerIndex())) {
                return false;
            }
            start = end + 1;
        }
        return true;
    }

    /** Drops what comes from now on, at a fraction of the cost of decoding it. */
    void discard() {
        isDiscarding = true;
    }

    /** Returns the memory that the request's head takes, which is now the request's to count. */
    long handOn(HttpServerRequest request) {
        int[] headers = {0};
        request.headers().forEach((name, value) -> headers[0]++);
        int size = sizeOfHead(request);
        lines = Math.max(0, lines - headers[0] - 2);
        handOn(size + 2 * headers[0]);
        return size + (long) headers[0] * BYTES_PER_LINE;
    }

    void handOn(int length) {
        bytes = Math.max(0, bytes - length - FRAMING);
        lines = Math.min(lines, bytes);
    }

    long memory() {
        return bytes + lines * BYTES_PER_LINE;
    }

    /** Without its line ends, and 0 for one that is broken. */
    static int sizeOfHead(HttpServerRequest request) {
        return request.decoderResult() instanceof HttpMessageDecoderResult head ? head.totalSize() : 0;
    }
}
