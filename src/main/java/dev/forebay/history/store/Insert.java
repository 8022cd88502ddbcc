package dev.forebay.history.store;

import static dev.forebay.outbox.postgres.Values.column;

import dev.forebay.base.Json;
import dev.forebay.outbox.postgres.Values;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Events, packed into chunks as the parameters of one statement. Making one takes too long for an event loop. */
public final class Insert {
    /** Showing or erasing one event reads all of its chunk. */
    private static final int CHUNK_BYTES = 256 << 10;
    /** Roughly what an event's row and its index entries take. */
    private static final int ROW_BYTES = 400;

    private static final int PARTITIONS_PER_KEEP = 8;
    private static final long LEAST_PARTITION_SECONDS = 4;

    private record Kind(long dropAt, @Nullable String refusedAt) {}

    private static final class Chunk {
        final UUID id = UUID.randomUUID();
        final Kind kind;
        final int number;
        final List<Member> members = new ArrayList<>();
        int size;
        int before;

        Chunk(Kind kind, int number) {
            this.kind = kind;
            this.number = number;
        }

        Stream<Ref> refs() {
            return members.stream().map(member -> member.summary().ref());
        }
    }

    private record Member(
            Chunk chunk,
            int place,
            Summary summary,
            long expiresAt,
            Buffer head,
            @Nullable Buffer body,
            int size) {}

    final Set<Long> partitions = new HashSet<>();
    final Object[] parameters;
    final long size;
    private final List<Chunk> chunks = new ArrayList<>();

    public Insert(List<NewEvent> events) {
        Map<Kind, Chunk> open = new HashMap<>();
        events.forEach(event -> add(event, open));
        List<Member> members = new ArrayList<>(events.size());
        for (Chunk chunk : chunks) {
            partitions.add(chunk.kind.dropAt());
            chunk.before = members.size();
            members.addAll(chunk.members);
        }
        List<Summary> summaries = members.stream().map(Member::summary).toList();
        size = chunks.stream().mapToLong(chunk -> chunk.size).sum();
        parameters = new Object[] {
            column(chunks, Long[]::new, chunk -> chunk.kind.dropAt()),
            column(chunks, UUID[]::new, chunk -> chunk.id),
            column(
                    chunks,
                    UUID[]::new,
                    chunk -> chunk.refs().min(Ref::compareTo).orElseThrow().request()),
            column(
                    chunks,
                    UUID[]::new,
                    chunk -> chunk.refs().max(Ref::compareTo).orElseThrow().request()),
            column(chunks, Integer[]::new, chunk -> chunk.size),
            column(chunks, String[]::new, chunk -> chunk.kind.refusedAt()),
            column(chunks, Integer[]::new, chunk -> chunk.before + 1),
            column(chunks, Integer[]::new, chunk -> chunk.before + chunk.members.size()),
            column(members, Buffer[]::new, Member::head),
            column(members, Buffer[]::new, Member::body),
            column(members, Integer[]::new, member -> member.chunk().number),
            column(members, Long[]::new, Member::expiresAt),
            column(summaries, UUID[]::new, event -> event.ref().request()),
            column(summaries, Integer[]::new, event -> event.ref().part()),
            column(members, Integer[]::new, Member::place),
            column(
                    members,
                    Integer[]::new,
                    member -> member.body() == null ? null : member.body().length()),
            column(members, Integer[]::new, Member::size),
            column(summaries, Boolean[]::new, Summary::isTopic),
            column(summaries, String[]::new, Summary::source),
            column(summaries, String[]::new, event -> Summary.storable(event.id())),
            column(summaries, String[]::new, event -> Summary.storable(event.type())),
            column(summaries, String[]::new, Summary::outcome),
            column(summaries, String[]::new, Summary::refusal),
            column(summaries, String[]::new, event -> Tables.linesOf(event.jobs())),
            column(summaries, String[]::new, Summary::tenant)
        };
    }

    private void add(NewEvent event, Map<Kind, Chunk> open) {
        long expiresAt = event.summary().ref().receivedAt() + event.keep().toMillis();
        byte[] head = Json.bytes(event.content().head());
        byte[] body = event.content().body();
        int bytes = ROW_BYTES + head.length + (body == null ? 0 : body.length);
        Kind kind = new Kind(dropTime(expiresAt, event.keep()), event.refusedAt());
        Chunk chunk = open.get(kind);
        if (chunk == null || chunk.size + bytes > CHUNK_BYTES) {
            chunk = new Chunk(kind, chunks.size() + 1);
            chunks.add(chunk);
            open.put(kind, chunk);
        }
        chunk.members.add(new Member(
                chunk,
                chunk.members.size() + 1,
                event.summary(),
                expiresAt,
                Values.wrapped(head),
                body == null ? null : Values.wrapped(body),
                bytes));
        chunk.size += bytes;
    }

    /** Spans are powers of two, so that sources with similar retentions share their partitions. */
    private static long dropTime(long expiresAt, Duration keep) {
        long span = Math.max(LEAST_PARTITION_SECONDS, Long.highestOneBit(keep.toSeconds() / PARTITIONS_PER_KEEP));
        return (expiresAt / 1000 / span + 1) * span;
    }
}
