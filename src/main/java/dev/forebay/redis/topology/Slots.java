package dev.forebay.redis.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.config.store.HashTag;
import java.util.Objects;
import java.util.function.IntPredicate;

/** A Redis Cluster's hash slots. */
final class Slots {
    static final int COUNT = 16_384;

    private static final int CRC16_POLYNOMIAL = 0x1021;

    private Slots() {}

    static int of(String key) {
        int crc = 0;
        for (byte next : Objects.requireNonNullElse(HashTag.of(key), key).getBytes(UTF_8)) {
            crc ^= (next & 0xff) << 8;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ CRC16_POLYNOMIAL;
            }
        }
        return crc & (COUNT - 1);
    }

    /** A hash tag, with its braces, for one of the wanted slots. There must be such a slot. */
    static String tagFor(IntPredicate wanted) {
        for (int n = 0; ; n++) {
            if (wanted.test(of(Integer.toString(n)))) {
                return "{" + n + "}";
            }
        }
    }
}
