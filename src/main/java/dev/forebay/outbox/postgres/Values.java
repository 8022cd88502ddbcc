package dev.forebay.outbox.postgres;

import dev.forebay.base.Labelled;
import io.netty.buffer.Unpooled;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.buffer.BufferInternal;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Turns values into a statement's parameters, and its results into values. */
public final class Values {
    private Values() {}

    /** A duration goes as milliseconds, and a constant as its label. */
    static @Nullable Object parameter(@Nullable Object value) {
        if (value instanceof Instant time) {
            return time.atOffset(ZoneOffset.UTC);
        }
        if (value instanceof Duration span) {
            return span.toMillis();
        }
        return value instanceof Labelled constant ? constant.label() : value;
    }

    /** Makes an array parameter, with one element per item. */
    public static <T> Object column(List<T> items, IntFunction<Object[]> type, Function<T, @Nullable Object> value) {
        @Nullable Object[] column = type.apply(items.size());
        Arrays.setAll(column, i -> parameter(value.apply(items.get(i))));
        return column;
    }

    /** Wraps the bytes, so that their only copy is the message to the server. */
    public static Buffer wrapped(byte[] bytes) {
        return BufferInternal.buffer(Unpooled.wrappedBuffer(bytes));
    }

    public static Row only(RowSet<Row> rows) {
        return rows.iterator().next();
    }

    /** Rounds, since the time went in as a floating-point number. */
    static long millis(OffsetDateTime time) {
        return time.toInstant().plusNanos(500_000).toEpochMilli();
    }
}
