package dev.forebay.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.job.IdempotencyKey;
import dev.forebay.redis.client.Script;
import dev.forebay.redis.client.ScriptReply;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The scripts of packed windows against a map, while the buckets split and merge between the pages of a sweep. */
class PackedWindowsIT extends IntegrationTest {
    private static final long START = 1_700_000_000_000L;
    private static final long HOUR = 3_600_000;

    /** Lengths, with the codes that a score has for them. */
    private static final Map<Long, Integer> CODES = Map.of(200L, 200, 30_000L, 2 * 256 + 30, 72 * HOUR, 5 * 256 + 72);

    private static final List<Long> LENGTHS = CODES.keySet().stream().sorted().toList();
    private static final Script PACK = Script.of("idempotency/pack");
    private static final Script ENDED = Script.of("idempotency/ended-packed");
    private static final Script SWEEP = Script.of("idempotency/sweep");
    private static final Script COVERS = Script.of("idempotency/covers");
    private static final Script MEASURE = Script.of("idempotency/measure");
    private static final Script GIVE_UP = Script.of("idempotency/give-up");

    private record Window(String key, long end, long length, boolean hasOwnId) {}

    private final Map<String, Window> model = new HashMap<>();
    private final List<Window> everAdded = new ArrayList<>();
    private Random random;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void windowsStayExactAndASweepMissesNone(long seed) {
        redis.configure("appendonly", "no");
        random = new Random(seed);
        long now = START;
        for (int round = 0; round < 8; round++) {
            add(random.nextInt(round % 2 == 0 ? 8000 : 300), now);
            check();
            pack();
            check();
            now += 1 + random.nextLong(14 * HOUR);
            sweep(now, 200);
            long before = now;
            model.values().removeIf(window -> window.end() < before);
            check();
        }
        sweep(now + 10 * HOUR, 0);
        assertThat(redis.texts("KEYS", "*")).isEmpty();
    }

    /** The windows that come later must still wait for the sweep of an outbox that is cut off. */
    @ParameterizedTest
    @ValueSource(strings = {"own", "other"})
    void forgettingAQueuesLastWindowForgetsNoOtherOutbox(String outbox) {
        random = new Random(1);
        add(100, START);
        pack();
        redis.call("HSET", "holds", outbox, "0 " + System.currentTimeMillis());

        run(GIVE_UP.with("position", 0).with("cutoff", START + 10 * HOUR).with("target", 0));

        assertThat(redis.texts("KEYS", "*")).isEqualTo(outbox.equals("own") ? List.of() : List.of("holds"));
    }

    private void add(int count, long from) {
        List<Object> arguments = new ArrayList<>(List.of("marks"));
        for (int i = 0; i < count; i++) {
            String key = IdempotencyKey.of(0, "key " + random.nextLong()).digest();
            long length = LENGTHS.get(random.nextInt(LENGTHS.size()));
            Window window = new Window(key, from + random.nextLong(10 * HOUR), length, random.nextInt(20) == 0);
            double score = window.end() + CODES.get(length) / 2048.0;
            arguments.addAll(List.of(score, key));
            if (window.hasOwnId()) {
                arguments.addAll(List.of(score, "%s:%015d:id".formatted(key, window.end())));
            }
            model.put(key, window);
            everAdded.add(window);
        }
        if (count > 0) {
            redis.call("ZADD", arguments.toArray());
        }
    }

    private void pack() {
        boolean hasMore = true;
        while (hasMore) {
            hasMore = new ScriptReply(run(PACK.with("skipped", 0).with("limit", 500))).isTrue("has_more");
        }
        assertThat(redis.number("EXISTS", "marks")).isZero();
    }

    /** Another gateway packs between the pages, and with that merges what the sweep has emptied. */
    private void sweep(long before, int mostAddedPerPage) {
        long position = 0;
        while (position >= 0) {
            ScriptReply page =
                    new ScriptReply(run(ENDED.with("position", position).with("before", before)));
            Script.Call sweep = SWEEP.call();
            for (ScriptReply window : page.records("windows", reply -> reply)) {
                sweep.row().column("window", window.text("window")).column("ends_at", window.number("ends_at"));
                sweep.column("is_needed", false);
            }
            run(sweep);
            add(random.nextInt(mostAddedPerPage + 1), before);
            pack();
            position = page.isTrue("next") ? page.number("next") : -1;
        }
    }

    private void check() {
        long notes = model.values().stream().filter(Window::hasOwnId).count();
        assertThat(new ScriptReply(run(MEASURE.call())).number("records")).isEqualTo(model.size() + notes);
        for (int i = 0; i < 40 && !everAdded.isEmpty(); i++) {
            Window window = everAdded.get(everAdded.size() - 1 - random.nextInt(Math.min(everAdded.size(), 8000)));
            long began = window.end() - window.length();
            String found = !model.containsKey(window.key()) ? null : window.hasOwnId() ? "-" + window.end() : "";
            assertThat(covers(window.key(), window.end(), window.end() + 7)).isEqualTo(found);
            assertThat(covers(window.key(), began - 7, began)).isEqualTo(found);
            assertThat(covers(window.key(), window.end() + 1, window.end() + 8)).isNull();
            assertThat(covers(window.key(), began - 8, began - 1)).isNull();
            // A key that differs only in the last of the characters that are kept.
            String near = window.key().substring(0, 11)
                    + (window.key().charAt(11) == 'A' ? 'B' : 'A')
                    + window.key().substring(12);
            assertThat(covers(near, began, window.end())).isNull();
        }
    }

    private String covers(String key, long since, long until) {
        Response reply = run(COVERS.with("key", key)
                .with("former_key", "")
                .with("key_since", since)
                .with("key_until", until));
        return reply == null ? null : reply.toString();
    }

    private Response run(Script.Call call) {
        return redis.run(call.key("windows", "marks")
                .key("earlier_windows", "earlier-marks")
                .key("packed_windows", "packed-marks")
                .key("pins", "holds")
                .key("absent", "absent")
                .offer("outbox", "own"));
    }
}
