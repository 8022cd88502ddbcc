package dev.forebay.job;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.UUID;

/**
 * Makes a repeat of a job recognisable, also after the job is gone.
 *
 * @param digest of the caller's key and its scope
 * @param until epoch milliseconds: a job with this key that arrives by then is a repeat, however late it is replayed
 */
public record IdempotencyKey(String digest, long until) {
    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(() -> {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    });

    /** Keys are stored, so the same parts must give the same key in every release. */
    public static IdempotencyKey of(long until, String... scopeAndKey) {
        MessageDigest sha = SHA_256.get();
        for (String part : scopeAndKey) {
            // With the length, no two lists run together alike; as UTF-16, no two texts do.
            ByteBuffer encoded = ByteBuffer.allocate(Integer.BYTES + Character.BYTES * part.length())
                    .putInt(part.length());
            encoded.asCharBuffer().put(part);
            sha.update(encoded.array());
        }
        return new IdempotencyKey(
                Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOf(sha.digest(), 16)), until);
    }

    /** The id that every job with this key gets: a version 8 UUID. */
    String jobId() {
        ByteBuffer bits = ByteBuffer.wrap(Base64.getUrlDecoder().decode(digest));
        return new UUID((bits.getLong() & ~0xF000L) | 0x8000, (bits.getLong() >>> 2) | Long.MIN_VALUE).toString();
    }
}
